package text

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

func randomText(r *rand.Rand, alphabet string, most int) string {
	letters := []rune(alphabet)
	text := make([]rune, r.IntN(most+1))
	for i := range text {
		text[i] = letters[r.IntN(len(letters))]
	}
	return string(text)
}

func TestLikeAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	translate := strings.NewReplacer("%", ".*", "_", ".")
	for range 2000 {
		pattern := randomText(r, "aé%%_", 6)
		compiled, reference := inChars.compileLike(t.Context(), pattern), regexp.MustCompile("^"+translate.Replace(pattern)+"$")
		for range 10 {
			if s := randomText(r, "aaéb", 6); compiled.match(s) != reference.MatchString(s) {
				t.Fatalf("%q LIKE %q gives %v", s, pattern, compiled.match(s))
			}
		}
	}
}

func TestWordLoopsAgreeWithRunes(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		s := randomText(r, "@AZ[`az{ÁÚ€😀", 30)
		if r.IntN(2) == 0 {
			s = randomText(r, "@AZ[`az{", 30)
		}
		runes := []rune(s)
		n := r.IntN(len(runes) + 1)
		if countChars(s) != len(runes) || s[:skipChars(s, n)] != string(runes[:n]) ||
			s[lastChars(s, n):] != string(runes[len(runes)-n:]) {
			t.Fatalf("%q is cut wrongly at %d", s, n)
		}
		if got := string(lowerCase.append(nil, s)); got != strings.ToLower(s) {
			t.Fatalf("lower(%q) = %q", s, got)
		}
	}
}

// FuzzTemplates gives any text to the functions that parse one. They may refuse it, but must not build invalid text.
func FuzzTemplates(f *testing.F) {
	f.Add(`%1$-*2$L \u00e9 "a".b`, "1")
	f.Add(`[^]%]#"_#"\`, "#")
	library := builtin.NewLibrary(Functions())
	f.Fuzz(func(t *testing.T, a, b string) {
		if types.CheckText(a) != nil || types.CheckText(b) != nil || strings.ContainsAny(b, "0123456789") && len(b) > 3 {
			return
		}
		for _, name := range []string{"format", "unistr", "like_escape", "similar_to_escape", "regexp_replace", "translate"} {
			for _, function := range library.Overloads(name) {
				if len(function.Args) > 3 || function.Result.Kind != types.KindText {
					continue
				}
				values := []string{a, b, a}[:len(function.Args)]
				out, args, kernel := prepare(t, function, 1, values...)
				if kernel(out, args) == nil && types.CheckText(out.Strings[0]) != nil {
					t.Errorf("%s%q = %q", name, values, out.Strings[0])
				}
			}
		}
	})
}

// prepare makes a call with constant arguments.
func prepare(
	t testing.TB, f *builtin.Function, rows int, texts ...string,
) (out *vector.Vector, args []*vector.Vector, kernel builtin.Kernel) {
	call := &builtin.Call{Env: &builtin.Env{Context: t.Context(), Settings: types.DefaultSettings()}, Result: f.Result}
	for i, typ := range f.Args {
		if typ.IsPolymorphic() {
			typ = types.Text
		}
		value, err := types.Parse(typ, texts[i], call.Settings)
		if err != nil {
			t.Fatal(err)
		}
		call.Args, args = append(call.Args, typ), append(args, new(vector.Vector))
		args[i].SetConstant(typ, value, rows)
	}
	return vector.New(f.Result, rows), args, f.Scalar(call)
}

func BenchmarkKernels(b *testing.B) {
	library := builtin.NewLibrary(Functions())
	for _, c := range []struct {
		name string
		args []types.Type
		rest []string
	}{
		{"~~", twoTexts, []string{"Order%"}}, {"~~", twoTexts, []string{"%express%"}}, {"~~", twoTexts, []string{"%slow%boat%"}},
		{"~~*", twoTexts, []string{"order%"}}, {"~", twoTexts, []string{`\d+ went`}}, {"||", twoTexts, []string{"!"}},
		{"length", oneText, nil}, {"lower", oneText, nil},
		{"substring", builtin.Args(types.Text, types.Int4, types.Int4), []string{"3", "4"}},
	} {
		b.Run(fmt.Sprint(c.name, c.rest), func(b *testing.B) {
			out, args, kernel := prepare(b, library.Exact(c.name, c.args...), vector.BatchSize, append([]string{""}, c.rest...)...)
			for i := range args[0].Strings {
				args[0].Strings[i] = fmt.Sprintf("Order %d went by slow boat to the coast", i*i)
			}
			for b.Loop() {
				if err := kernel(out, args); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*vector.BatchSize), "ns/row")
		})
	}
}
