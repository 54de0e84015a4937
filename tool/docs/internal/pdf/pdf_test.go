package pdf

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const samples = "../../testdata/pdf"

func openFile(t *testing.T, path string) *os.File {
	t.Helper()
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

// checkSamples holds what either reader must make of the samples.
func checkSamples(t *testing.T, r *Reader) {
	t.Helper()
	unembedded := [][]string{{"员工每年享有十五天带薪假期。", "タクシー代は部長が承認します。", "연차 휴가는 팀장이 승인합니다."}}
	for name, want := range map[string][][]string{
		"scripts.pdf": {
			{"The finance office confirms each refund within five working days", "Zoë"},
			{"申请须提前两周交给部门经理批准。", "タクシー代は部長が承認します。"},
			{"신청서는 일주일 전에 제출하세요.", "ผู้จัดการอนุมัติวันลา", "Заявление подписывает директор.", "يوافق المدير على الطلب"},
		},
		"unembedded.pdf": unembedded,
		"restricted.pdf": unembedded,
		"scan.pdf":       {{}},
	} {
		pages, err := r.Read(t.Context(), openFile(t, filepath.Join(samples, name)))
		if err != nil || len(pages) != len(want) {
			t.Fatalf("%s: got %q, %v; want %d pages", name, pages, err, len(want))
		}
		for i, text := range pages {
			for _, part := range want[i] {
				if !strings.Contains(text, part) {
					t.Errorf("%s: page %d is %q, which lacks %q", name, i+1, text, part)
				}
			}
		}
	}
	if _, err := r.Read(t.Context(), openFile(t, filepath.Join(samples, "encrypted.pdf"))); !errors.Is(err, ErrEncrypted) {
		t.Errorf("encrypted.pdf: got %v", err)
	}
}

func TestWithoutPoppler(t *testing.T) {
	t.Setenv("PATH", "")
	var r Reader
	defer r.Close()
	checkSamples(t, &r)

	whole, err := os.ReadFile(filepath.Join(samples, "scripts.pdf"))
	if err != nil {
		t.Fatal(err)
	}
	for _, data := range []string{"", "<html>Sign in</html>", string(whole[:200])} {
		path := filepath.Join(t.TempDir(), "a.pdf")
		if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := r.Read(t.Context(), openFile(t, path)); !errors.Is(err, ErrDamaged) {
			t.Errorf("%.20q: got %v", data, err)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := r.Read(ctx, openFile(t, filepath.Join(samples, "scan.pdf"))); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func TestTidy(t *testing.T) {
	for text, want := range map[string]string{
		"o\ufb03ce":            "office",
		"\u2f08と部\u2ed1":       "人と部長",
		"re\u00ad\r\nfund\r\n": "refund\n",
		"sup-\nported":         "supported",
		"10 m², ½":             "10 m², ½",
		"םולש םלוע 2024":       "שלום עולם 2024",
		"שלום עולם":            "שלום עולם",
	} {
		if got := tidy(unmirror(text)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
