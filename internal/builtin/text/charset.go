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

// uninterpreted stands for SQL_ASCII: bytes that are taken to be in the encoding on the other side.
var uninterpreted = new(*charmap.ISO8859_1)

// charsets has the encodings by PostgreSQL's names, without their punctuation. The bytes of those without a map are UTF-8.
var charsets = map[string]*charmap.Charmap{
	"UTF8": nil, "UNICODE": nil, "SQLASCII": uninterpreted,
	"LATIN1": charmap.ISO8859_1, "LATIN2": charmap.ISO8859_2, "LATIN3": charmap.ISO8859_3, "LATIN4": charmap.ISO8859_4,
	"LATIN5": charmap.ISO8859_9, "LATIN6": charmap.ISO8859_10, "LATIN7": charmap.ISO8859_13, "LATIN8": charmap.ISO8859_14,
	"LATIN9": charmap.ISO8859_15, "LATIN10": charmap.ISO8859_16,
	"ISO88591": charmap.ISO8859_1, "ISO88592": charmap.ISO8859_2, "ISO88595": charmap.ISO8859_5, "ISO88596": charmap.ISO8859_6,
	"ISO88597": charmap.ISO8859_7, "ISO88598": charmap.ISO8859_8, "ISO88599": charmap.ISO8859_9, "ISO885915": charmap.ISO8859_15,
	"KOI8R": charmap.KOI8R, "WIN866": charmap.CodePage866, "WIN874": charmap.Windows874,
	"WIN1250": charmap.Windows1250, "WIN1251": charmap.Windows1251, "WIN1252": charmap.Windows1252, "WIN1253": charmap.Windows1253,
	"WIN1254": charmap.Windows1254, "WIN1255": charmap.Windows1255, "WIN1256": charmap.Windows1256, "WIN1257": charmap.Windows1257,
	"WIN1258": charmap.Windows1258,
}

var (
	charsetSpelling = strings.NewReplacer("-", "", "_", "", "WINDOWS", "WIN")
	otherCharsets   = regexp.MustCompile(`^(EUC|SJIS|SHIFTJIS|BIG5|GB|UHC|JOHAB|MULE|KOI8|ISO8859|WIN9)`)
)

func findCharset(name string) (*charmap.Charmap, error) {
	key := charsetSpelling.Replace(strings.ToUpper(name))
	switch charset, ok := charsets[key]; {
	case ok:
		return charset, nil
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
			c := from.DecodeByte(s[i])
			if c == utf8.RuneError {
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
		b, ok := to.EncodeRune(c)
		if dst = append(dst, b); !ok {
			return nil, untranslatable(string(c))
		}
	}
	return dst, nil
}
