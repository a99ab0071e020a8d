package yamlfile

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/testing/testcap"
	"github.com/tsbup/tsbup/internal/yamlfile/shape"
)

// parse returns the documents of text as JSON.
func parse(text string) (string, error) {
	file, err := Read("f", strings.NewReader(text))
	if err != nil {
		return "", err
	}
	documents, err := file.Documents()
	if err != nil {
		return "", err
	}
	var values []any
	for _, document := range documents {
		values = append(values, document.Value(shape.Shape{}))
	}
	data, err := json.Marshal(values)
	return string(data), err
}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || failure.Status(err) != failure.StatusUsage {
		t.Errorf("got %v, want a usage error with %q", err, want)
	}
}

func TestEverySpellingOfAFileReadsTheSame(t *testing.T) {
	const clean, want = "a: é😀\nb: |\n  x\n  y\n", `[{"a":"é😀","b":"x\ny\n"}]`
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		return text
	}
	for name, text := range map[string]string{
		"clean":           clean,
		"BOM":             "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE":        utf16(unicode.LittleEndian),
		"UTF-16BE":        utf16(unicode.BigEndian),
		"empty documents": "---\n# nothing\n---\n" + clean + "---\n",
		"JSON":            "{\n\t\"a\": \"\\u00e9\\ud83d\\ude00\",\n\t\"b\": \"x\\ny\\n\"\n}\n",
		"flow style":      `{a: é😀, b: "x\ny\n",}`,
		"repeated key":    "a: old\n" + clean,
		"merge":           "<<: [{a: é😀}, {a: later, b: later}]\nb: \"x\\ny\\n\"",
	} {
		if got, err := parse(text); got != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestBadFilesAreRefusedWithTheirPlace(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"a: 1\nb: c: d\n", "f:2: invalid YAML"},
		{"{\n\"a\": 1\n\"b\": 2}", "f:3: invalid JSON"},
		{`{"a": [1`, "f:1: invalid JSON"},
		{"a: 1\nb: caf\xe9\n", "f:2: not UTF-8"},
		{"a\x00:\x00", "f:1: not UTF-8"},
		{"a: {{ x }}", "f:1: a key must be text"},
		{"<<: text", "only a mapping can be merged"},
	} {
		_, err := parse(test.text)
		wantRefusal(t, err, test.want)
	}
}

func TestAFilePastALimitIsRefusedByNameAndCheaply(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for _, level := range "123456789" {
		bomb += "a" + string(level) + ": &a" + string(level) + " [" + strings.Repeat("*a"+string(level-1)+",", 10) + "]\n"
	}
	fill := func(text string) string { return strings.Repeat(text, (MaxSize-10)/len(text)) }
	for name, test := range map[string]struct{ text, want string }{
		"size":              {strings.Repeat("#", MaxSize+1), "limit of 4 MiB"},
		"JSON depth":        {fill("["), "limit of 100 levels"},
		"YAML depth":        {strings.Repeat("- ", 5000), "limit of 100 levels"},
		"JSON values":       {"[" + fill("1,"), "limit of 250000 values"},
		"YAML values":       {"a: [" + strings.Repeat("a,", MaxValues) + "]", "limit of 250000 values"},
		"commas":            {"a: [" + fill("1,"), "limit of 500000 separators"},
		"brackets":          {fill("- " + strings.Repeat("{", 90) + strings.Repeat("}", 90) + "\n"), "limit of 500000 separators"},
		"keys in keys":      {fill(strings.Repeat("? ", 90) + "\n"), "limit of 500000 separators"},
		"alias in itself":   {"a: &a [*a]", "limit of 100 levels"},
		"values by aliases": {bomb, "limit of 250000 values"},
		"size by aliases":   {"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 100_000) + "]", "limit of 4 MiB, with aliases expanded"},
	} {
		t.Run(name, func(t *testing.T) {
			testcap.Run(t, func() {
				_, err := parse(test.text)
				wantRefusal(t, err, test.want)
			})
		})
	}
}

func TestAnEndlessStreamIsRefused(t *testing.T) {
	testcap.Run(t, func() {
		_, err := Read("f", rand.NewChaCha8([32]byte{}))
		wantRefusal(t, err, "limit of 4 MiB")
	})
}

func TestWhatPastingLeavesBehindIsPointedOut(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n\tb: 1":            "line 2 starts with a tab",
		"```yaml\na: 1\n```":    "line 1 is a Markdown fence",
		"// note\n{\n\"a\": 1}": "line 1 starts with //",
		"a: 1\nb:\u00a02\nc: 3": "line 2 has a no-break space",
	} {
		if _, err := parse(text); !strings.Contains(strings.Join(failure.Hints(err), "\n"), want) {
			t.Errorf("%v has the hints %q, want %q", err, failure.Hints(err), want)
		}
	}
}

type settings struct {
	Names []string `json:"names"`
	On    bool     `json:"on"`
	Count int      `json:"count"`
	Mode  int      `json:"mode"`
}

func document(t *testing.T, text string) *Node {
	t.Helper()
	documents, err := File{Name: "f", Text: text}.Documents()
	if err != nil {
		t.Fatal(err)
	}
	return documents[0]
}

func TestAScalarIsWhatItsPlaceCallsFor(t *testing.T) {
	var got settings
	err := document(t, "names: [yes, true, 007, 1.10, 1e3, 0x1F, 2024-01-02]\non: yes\ncount: '3'\nmode: 0644").DecodeStrict(&got)
	want := settings{Names: []string{"yes", "true", "007", "1.10", "1e3", "0x1F", "2024-01-02"}, On: true, Count: 3, Mode: 0o644}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestStrictDecodingReportsEveryMistake(t *testing.T) {
	err := document(t, "nams: []\ncount: many\non: true\non: false\nnames: [[x]]").DecodeStrict(&settings{})
	for _, want := range []string{`f:1: unknown key "nams"`, "f:2: count must be a whole number", `f:4: key "on" is already on line 3`, "f:5: names[0] must be text"} {
		wantRefusal(t, err, want)
	}
	if diff := cmp.Diff([]string{`did you mean "names"?`}, failure.Hints(err)); diff != "" {
		t.Error(diff)
	}
}

func FuzzDocuments(f *testing.F) {
	for _, seed := range []string{"a: &x [1, 0x2, .inf]\nb: *x\n---\n", `{"a": [1.5, null]} {}`, "<<: {on: y}\n? k\n: !!int x", "\xff\xfea\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parse(text); err != nil {
			wantRefusal(t, err, "f")
		}
	})
}
