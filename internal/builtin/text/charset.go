package text

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/internal/types"
	"github.com/penstockdb/penstock/internal/vector"
)

// charset is an encoding with one byte for each character. The nil one is UTF-8.
type charset struct {
	table *charmap.Charmap
	// hasControls says that the bytes 0x80 to 0x9F are the characters of those numbers, which the table may leave out.
	hasControls bool
}

func (c *charset) isControl(r rune) bool { return c.hasControls && r >= 0x80 && r <= 0x9f }

func (c *charset) decode(b byte) (r rune, ok bool) {
	if c.isControl(rune(b)) {
		return rune(b), true
	}
	r = c.table.DecodeByte(b)
	return r, r != utf8.RuneError
}

func (c *charset) encode(r rune) (b byte, ok bool) {
	if c.isControl(r) {
		return byte(r), true
	}
	return c.table.EncodeRune(r)
}

// uninterpreted stands for SQL_ASCII: bytes that are taken to be in the encoding on the other side.
var uninterpreted = &charset{table: charmap.ISO8859_1}

// charsets has the encodings by PostgreSQL's names, without their punctuation.
var charsets = func() map[string]*charset {
	all := map[string]*charset{"UTF8": nil, "UNICODE": nil, "SQLASCII": uninterpreted}
	for names, table := range map[string]*charmap.Charmap{
		"ISO88591 LATIN1": charmap.ISO8859_1, "ISO88592 LATIN2": charmap.ISO8859_2, "ISO88593 LATIN3": charmap.ISO8859_3,
		"ISO88594 LATIN4": charmap.ISO8859_4, "ISO88595": charmap.ISO8859_5, "ISO88596": charmap.ISO8859_6,
		"ISO88597": charmap.ISO8859_7, "ISO88598": charmap.ISO8859_8, "ISO88599 LATIN5": charmap.ISO8859_9,
		"ISO885910 LATIN6": charmap.ISO8859_10, "ISO885913 LATIN7": charmap.ISO8859_13, "ISO885914 LATIN8": charmap.ISO8859_14,
		"ISO885915 LATIN9": charmap.ISO8859_15, "ISO885916 LATIN10": charmap.ISO8859_16,
		"KOI8R KOI8": charmap.KOI8R, "WIN866": charmap.CodePage866, "WIN874": charmap.Windows874,
		"WIN1250": charmap.Windows1250, "WIN1251": charmap.Windows1251, "WIN1252": charmap.Windows1252,
		"WIN1253": charmap.Windows1253, "WIN1254": charmap.Windows1254, "WIN1255": charmap.Windows1255,
		"WIN1256": charmap.Windows1256, "WIN1257": charmap.Windows1257, "WIN1258": charmap.Windows1258,
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = &charset{table, strings.HasPrefix(names, "ISO")}
		}
	}
	return all
}()

var (
	charsetSpelling = strings.NewReplacer("-", "", "_", "", "WINDOWS", "WIN")
	otherCharsets   = regexp.MustCompile(`^(EUC|SJIS|SHIFTJIS|BIG5|GB|UHC|JOHAB|MULE|KOI8|ISO8859|WIN9)`)
)

func findCharset(name string) (*charset, error) {
	key := charsetSpelling.Replace(strings.ToUpper(name))
	switch found, ok := charsets[key]; {
	case ok:
		return found, nil
	case otherCharsets.MatchString(key):
		return nil, sqlerr.Unsupported(`encoding "%s"`, name)
	}
	return nil, invalidParameter(`invalid encoding name "%s"`, name)
}

func recode(dst []byte, s, fromName, toName string) ([]byte, error) {
	untranslatable := func(bytes string) error {
		return sqlerr.New(sqlerr.UntranslatableCharacter, `character with byte sequence % #x in encoding "%s" has no equivalent in encoding "%s"`, bytes, fromName, toName)
	}
	from, err := findCharset(fromName)
	if err != nil {
		return nil, err
	}
	to, err := findCharset(toName)
	if err != nil {
		return nil, err
	}
	if from == uninterpreted {
		from, to = to, from
	}
	if to == uninterpreted {
		to = from
	}
	if from != nil {
		var decoded []byte
		for i := range len(s) {
			c, ok := from.decode(s[i])
			if !ok {
				return nil, untranslatable(s[i : i+1])
			}
			decoded = utf8.AppendRune(decoded, c)
		}
		s = vector.AsString(decoded)
	}
	if err := types.CheckText(s); err != nil || to == nil {
		return append(dst, s...), err
	}
	for _, c := range s {
		b, ok := to.encode(c)
		if dst = append(dst, b); !ok {
			return nil, untranslatable(string(c))
		}
	}
	return dst, nil
}
