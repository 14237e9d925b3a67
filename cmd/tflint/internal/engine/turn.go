package engine

import (
	"runtime"
	"sync"

	"tflint/nixparse"
)

// turn is the memory that a worker uses for one file, and again for the next.
type turn struct {
	// A fix reads one tree while it makes the next, so two parsers alternate.
	parsers [2]nixparse.Parser
	latest  int
	buffer  *readBuffer // set by workspace.each
	// hugeSize is the size of the file, if it is huge and so holds hugeTurn.
	hugeSize int
}

// sourceForTurn returns a file's text. If nothing will keep it, it lasts only until the next call.
func (w *worker) sourceForTurn(path string) (string, error) {
	if !w.OmitSources || !w.isolated || w.QuickFixes != nil || w.Unsaved != nil {
		return w.source(path)
	}
	return w.buffer.read(path)
}

// parserFor returns a parser whose last tree is no longer needed.
func (w *worker) parserFor(source string) *nixparse.Parser {
	if len(source) > vastSource {
		return new(nixparse.Parser)
	}
	w.latest = 1 - w.latest
	return &w.parsers[w.latest]
}

// Huge files take turns, since a tree is ten to fifty times its source.
const hugeSource = 1 << 20

var hugeTurn sync.Mutex

func (w *worker) beginTurn(source string) {
	if len(source) > hugeSource {
		hugeTurn.Lock()
		w.hugeSize = len(source)
	}
}

// endTurn lets the next huge file begin, in the memory of this one. A vast one had a parser of its own, which is collected first.
func (w *worker) endTurn() {
	if w.hugeSize > vastSource {
		runtime.GC()
	}
	if w.hugeSize > 0 {
		w.releaseTrees()
		w.hugeSize = 0
		hugeTurn.Unlock()
	}
}

// releaseTrees hands the memory of the worker's latest trees on to other parsers.
func (w *worker) releaseTrees() {
	for i := range w.parsers {
		w.parsers[i].Release()
	}
}

// collectGarbage is for the moments between turns, when no tree is alive and a collection costs a third of what it
// would later. That takes a twentieth off a check of nixpkgs. A smaller job may need no collection at all.
func (ws *workspace) collectGarbage() {
	const manyFiles = 10_000
	if len(ws.Files) >= manyFiles {
		runtime.GC()
	}
}
