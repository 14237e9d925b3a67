package engine

import (
	"runtime"
	"runtime/debug"
	"sync"

	"tflint/nixparse"
)

// turn is the memory that a worker uses for one file, and again for the next.
type turn struct {
	// A fix reads one tree while it makes the next, so two parsers alternate.
	parsers [2]nixparse.Parser
	latest  int
	buffer  []byte
	// end undoes what beginTurn did for a huge file.
	end func()
}

// sourceForTurn returns a file's text. If nothing will keep it, it lasts only until the next call.
func (w *worker) sourceForTurn(path string) (string, error) {
	if !w.OmitSources || !w.isolated || w.QuickFixes != nil || w.Unsaved != nil {
		return w.source(path)
	}
	if w.buffer == nil {
		w.buffer = make([]byte, largeSource)
	}
	return readFile(path, w.buffer)
}

// largeSource is the size from which a tree's memory is given back, not kept for the next file.
const largeSource = 128 << 10

// parserFor returns a parser whose last tree is no longer needed.
func (w *worker) parserFor(source string) *nixparse.Parser {
	if len(source) > largeSource {
		return new(nixparse.Parser)
	}
	w.latest = 1 - w.latest
	return &w.parsers[w.latest]
}

// Huge files take turns, since a tree is ten to fifty times its source.
const hugeSource = 1 << 20

var hugeTurn sync.Mutex

func (w *worker) beginTurn(source string) {
	if len(source) <= hugeSource {
		return
	}
	hugeTurn.Lock()
	w.end = hugeTurn.Unlock
	// A check makes little garbage but the tree, which a collection now would mark for nothing.
	if w.isolated && len(source) < 8*hugeSource && w.QuickFixes == nil {
		usual := debug.SetGCPercent(-1)
		w.end = func() {
			debug.SetGCPercent(usual)
			hugeTurn.Unlock()
		}
	}
}

// endTurn frees the tree of a huge file before the next is made.
func (w *worker) endTurn() {
	if w.end != nil {
		runtime.GC()
		w.end()
		w.end = nil
	}
}
