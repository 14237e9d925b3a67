package lsp

import (
	"slices"
	"testing"
)

func TestPositionsCountUTF16(t *testing.T) {
	text := newText("aé😀b\r\n\xe9c\rd\n")
	for offset, want := range map[int32]position{
		0: {0, 0}, 3: {0, 2}, 7: {0, 4}, 8: {0, 5}, 10: {1, 0}, 11: {1, 1}, 13: {2, 0}, 15: {3, 0},
	} {
		if got := text.position(offset); got != want {
			t.Errorf("position(%d) = %v, want %v", offset, got, want)
		}
		if got := text.offset(want); got != offset {
			t.Errorf("offset(%v) = %d, want %d", want, got, offset)
		}
	}
	for outside, want := range map[position]int32{{0, 99}: 8, {99, 0}: 15, {-1, -1}: 0} {
		if got := text.offset(outside); got != want {
			t.Errorf("offset(%v) = %d, want %d", outside, got, want)
		}
	}
}

// apply does as an editor does with sorted edits.
func apply(source string, edits ...textEdit) string {
	text := newText(source)
	for _, edit := range slices.Backward(edits) {
		span := text.spanOf(edit.Range)
		source = source[:span.Start] + edit.NewText + source[span.End:]
	}
	return source
}
