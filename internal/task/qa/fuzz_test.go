package qa

import "testing"

func FuzzScoring(f *testing.F) {
	f.Add("The Orla, a river.", "orla")
	f.Add("REFUTES because it is not true", "Not enough info?")
	f.Fuzz(func(t *testing.T, a, b string) {
		if score := f1(a, b); score < 0 || score > 1 || score != f1(b, a) || normalize(a) != "" && normalize(a) == normalize(b) && score != 1 {
			t.Errorf("f1(%q, %q) = %v, and the other way %v", a, b, score, f1(b, a))
		}
		if normalize("The  "+a+" .") != normalize(a) {
			t.Errorf("an article and a full stop change %q", a)
		}
		if l := label(a); l != "" && (label(l) != l || label(a+"?") != "") {
			t.Errorf("label(%q) = %q", a, l)
		}
	})
}
