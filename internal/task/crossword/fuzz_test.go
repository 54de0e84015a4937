package crossword

import (
	"slices"
	"testing"
)

// What each reader gives is in the standard form, which reads as itself.
func FuzzReaders(f *testing.F) {
	f.Add("h1. motor (certain)\nv2: O R B I T - high")
	f.Add("Output:\nA B C D E\nFGHIJ\n|k|l|m|n|\nh4. P Q R S T U\n_ _ _ _ _")
	f.Add("a|b|c|d|e|f|g|h|i|j")
	f.Add("v1. a h2) b h3: c h4. d h5. e h1. f v2. g v3. h v4. i v5. j")
	f.Fuzz(func(t *testing.T, text string) {
		if problem, err := clean(text); err == nil {
			if again, err := clean(problem); again != problem {
				t.Errorf("the clues %q then read as %q, %v", problem, again, err)
			}
		}
		for _, move := range readMoves(game{}, text) {
			g, err := game{board: emptyBoard()}.play(move, false)
			if again := readMoves(game{}, move); err != nil || !slices.Equal(again, []string{move}) || g.word(parseSlot(move)) != move[4:9] {
				t.Errorf("the move %q gives %v, %v, and then reads as %q", move, g, err, again)
			}
			g.proposeRequest(text, false) // an edited pack may hold any problem
		}
		for _, read := range []func(string) (string, error){readGrid, readGridAsPaper} {
			if answer, err := read(text); err == nil {
				if b, ok := parseBoard(answer); !ok || b.answer() != answer {
					t.Errorf("%q gives the board %q", text, answer)
				}
			}
		}
	})
}
