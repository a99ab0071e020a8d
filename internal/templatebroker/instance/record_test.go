package instance

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// storedRecord is one as released brokers have written it.
func storedRecord(t *testing.T) (*record, []byte) {
	t.Helper()
	data, err := os.ReadFile("testdata/record.json")
	if err != nil {
		t.Fatal(err)
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(data)
	writer.Close()
	r, err := decodeRecord(packed.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return r, data
}

func TestAStoredRecordStillLoadsWhole(t *testing.T) {
	r, stored := storedRecord(t)
	loaded, _ := json.Marshal(r)
	var want, got any
	_, _ = json.Unmarshal(stored, &want), json.Unmarshal(loaded, &got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-stored +loaded):\n%s", diff)
	}
}

func TestARecordThatNoSecretCanHoldIsRefused(t *testing.T) {
	var noise strings.Builder
	for noise.Len() < 2<<20 {
		noise.WriteString(rand.Text())
	}
	if _, err := (&record{Parameters: map[string]string{"NOISE": noise.String()}}).encode(); !Is(err, Invalid) {
		t.Errorf("got %v", err)
	}
}

func TestSecretValuesAreRedactedAndOthersAreNot(t *testing.T) {
	r, _ := storedRecord(t)
	for text, want := range map[string]string{
		"generated: h7Kq2LmP":      "generated: <redacted>",
		"encoded: aDdLcTJMbVA=":    "encoded: <redacted>",
		`quoted: "two\nlines"`:     `quoted: "<redacted>"`,
		"in a Secret: ABCD-1234":   "in a Secret: <redacted>",
		"no image example.com/a:1": "no image example.com/a:1",
		"Secret shop exists":       "Secret shop exists",
	} {
		if got := r.redact(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
