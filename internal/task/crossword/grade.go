package crossword

import (
	"fmt"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/task"
)

func grade(run *ramify.Tree, expected string) task.Grade {
	gold, _ := parseBoard(expected)
	g := task.GradeBy(run, func(answer string) bool {
		b, ok := parseBoard(answer)
		return ok && b == gold
	})
	b, answered := parseBoard(run.Answer)
	if !answered {
		b = emptyBoard()
	}
	var letters, words float64
	for i := range b {
		if b[i] == gold[i] {
			letters++
		}
	}
	for s := range slot(slots) {
		if b.word(s) == gold.word(s) {
			words++
		}
	}
	g.Metrics = map[string]float64{"letters": letters / float64(len(b)), "words": words / slots}

	if answered {
		g.WentWrong = "whole board"
	}
	for i, n := range run.Path() {
		if b, ok := parseBoard(n.State); ok && n.State == b.String() {
			g.WentWrong = "left unfinished"
			if b.contradicts(gold) {
				g.WentWrong = fmt.Sprintf("step %d", i+1)
				break
			}
		}
	}
	return g
}

func (b board) contradicts(gold board) bool {
	for i := range b {
		if b[i] != blank && b[i] != gold[i] {
			return true
		}
	}
	return false
}
