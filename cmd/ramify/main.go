// Ramify makes language models solve problems that one reply gets wrong.
// Run "ramify help" for its commands.
package main

import (
	"os"

	"github.com/ramify/ramify/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
