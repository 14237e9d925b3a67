package nixparse

import (
	"reflect"
	"testing"
)

// Large trees hand their memory on. Nothing of an earlier tree may show in a later one, or change one that is kept.
func TestReusedMemory(t *testing.T) {
	long := "[" + repeat(3*blockSize, "a.b%d or 1 ") + "]"
	sources := []string{packageSource(200), long, packageSource(1), "{" + repeat(5*blockSize, "x.y%d = z: z;") + "}", packageSource(90)}
	var kept []*File
	for _, source := range sources {
		file, err := Parse(source)
		if err != nil {
			t.Fatal(err)
		}
		kept = append(kept, file)
	}
	var parsers [2]Parser
	for round := range 3 * len(sources) {
		parser, want := &parsers[round%2], kept[round%len(sources)]
		if _, err := parser.Parse(long + "]"); err == nil {
			t.Fatal("a stray bracket is accepted")
		}
		got, err := parser.Parse(want.Source)
		if err != nil || !reflect.DeepEqual(got.Root, want.Root) {
			t.Fatalf("round %d gives another tree than a new parser; the error is %v", round, err)
		}
		if round%3 == 0 {
			parser.Release()
		}
	}
}
