package reply

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

var (
	sameSymbols    = strings.NewReplacer("−", "-", "–", "-", "×", "*", "÷", "/", "’", "'", "‘", "'", "“", `"`, "”", `"`)
	finalMarks     = regexp.MustCompile(`[.,;:?。、\s]+$|(\pL)[!.?]+$`)
	choiceLetter   = regexp.MustCompile(`^[(\[]?(\pL)[)\]]$`)
	leadingArticle = regexp.MustCompile(`^(?:the|an?)\s+(\pL{2,})`)
	answerToken    = regexp.MustCompile(`\d+(?:[.,]\d+)*|\B\.\d+|[\pL\pM][\pL\pM\d]*|\S`)
	decimal        = regexp.MustCompile(`^(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?$`)
)

// Normalize returns a key that is equal for two spellings of one answer, for
// counting votes.
//
// It ignores letter case, character width, spacing, enclosing quotes and
// markup, final punctuation, "the" and a leading "a" or "an", and the spelling
// of a number (1,000 and 1000.0; seven and 7). It keeps every sign, operator and
// symbol, so -5 and 5, or C and C++, stay apart.
func Normalize(answer string) string {
	text := norm.NFC.String(cases.Fold().String(width.Fold.String(answer)))
	text = unwrap(stripEmphasis(sameSymbols.Replace(text)), markupPairs, mathPairs, quotePairs)
	if bare := finalMarks.ReplaceAllString(text, "$1"); bare != "" {
		text = choiceLetter.ReplaceAllString(unwrap(bare, markupPairs, quotePairs), "$1")
	}
	if m := leadingArticle.FindStringSubmatchIndex(text); m != nil && !slices.Contains([]string{"and", "or", "is"}, text[m[2]:m[3]]) {
		text = text[m[2]:]
	}
	if n := slices.Index(cardinals, text); n >= 0 {
		return strconv.Itoa(n)
	}
	return respace(text)
}

// respace joins the tokens of text with a space only where it carries meaning.
func respace(text string) string {
	var key strings.Builder
	var last rune
	for _, m := range answerToken.FindAllStringIndex(text, -1) {
		token := canonicalNumber(text[m[0]:m[1]])
		if token == "the" && key.Len() > 0 {
			continue
		}
		first, _ := utf8.DecodeRuneInString(token)
		if isWordPart(last) && (isWordPart(first) || startsNegative(text, m[0])) || last == ',' {
			key.WriteByte(' ')
		}
		key.WriteString(token)
		last, _ = utf8.DecodeLastRuneInString(token)
	}
	return key.String()
}

func isWordPart(r rune) bool { return isAlphanumeric(r) || unicode.IsMark(r) }

// startsNegative tells the list "3 -2" from the difference "3 - 2" or "3-2".
func startsNegative(text string, i int) bool {
	return i > 0 && i+1 < len(text) && text[i-1:i+1] == " -" && unicode.IsDigit(rune(text[i+1]))
}

func canonicalNumber(token string) string {
	if len(token) == 1 {
		return token
	}
	if !decimal.MatchString(token) {
		return strings.ReplaceAll(token, ",", ", ")
	}
	whole, fraction, _ := strings.Cut(strings.ReplaceAll(token, ",", ""), ".")
	if whole == "" {
		whole = "0"
	}
	return strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
}
