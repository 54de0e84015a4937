module github.com/ramify/ramify/bench

go 1.26.0

replace github.com/ramify/ramify => ../

require github.com/ramify/ramify v0.0.0
