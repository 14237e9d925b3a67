package engine

import (
	"context"
	"slices"
	"sync"

	"tflint/rewrite"
)

// Hundreds of files in nixpkgs build a path such as "${dir}/${name}", which for all that the text
// shows could be any file's. Nearly all of those paths are data. So each such file is first looked
// at alone, and its tree is kept only if it loads one.

// loaderTable remembers which files may load a path that they build.
type loaderTable struct {
	mu    sync.Mutex
	loads map[string]bool
}

// loadersAmong returns those of some files that may load a path which they build.
func (ws *workspace) loadersAmong(files []string) []string {
	table := &ws.loaders
	table.mu.Lock()
	defer table.mu.Unlock()
	if table.loads == nil {
		table.loads = map[string]bool{}
	}
	var unseen []string
	for _, file := range files {
		if _, seen := table.loads[file]; !seen {
			table.loads[file], unseen = false, append(unseen, file)
		}
	}
	// The longest files of nixpkgs sort last. Left to the end, they would keep the other workers waiting.
	slices.Sort(unseen)
	slices.Reverse(unseen)
	loads := make([]bool, len(unseen))
	ws.each(context.Background(), len(unseen), ws.workers, func(w *worker, i int) {
		var bug error
		// A bug shows again when the file is opened, where it is reported.
		defer func() { loads[i] = loads[i] || bug != nil }()
		defer contain(&bug)
		w.isolated, w.current = true, unseen[i]
		text, _ := w.borrowSource(unseen[i], w.buffer)
		// A file that does not parse holds up the fixes of those that it names, but not of all that it could reach.
		tree, err := w.parserFor(text).Parse(text)
		loads[i] = err == nil && w.checker.LoadsBuiltPath(rewrite.NewFile(unseen[i], tree))
	})
	for i, file := range unseen {
		table.loads[file] = loads[i]
	}
	return slices.DeleteFunc(files, func(file string) bool { return !table.loads[file] })
}
