package engine

import "sync"

// digest is what stays of a file's text once it has been read.
type digest struct {
	paths []pathUse
	// words may be nil. Most runs that only look for callers never need it.
	words wordFilter
}

// digestTable holds the digests of a job.
type digestTable struct {
	// ofJob has one for each of the job's files, once Check has been through them all.
	ofJob []digest

	mu    sync.Mutex
	later map[string]digest
}

func (ws *workspace) note(file string, d digest) {
	ws.digests.mu.Lock()
	defer ws.digests.mu.Unlock()
	if ws.digests.later == nil {
		ws.digests.later = map[string]digest{}
	}
	ws.digests.later[file] = d
}

func (ws *workspace) noted(file string) (digest, bool) {
	if len(ws.digests.ofJob) > 0 {
		if at, isNamed := ws.positions()[file]; isNamed {
			return ws.digests.ofJob[at], true
		}
	}
	ws.digests.mu.Lock()
	defer ws.digests.mu.Unlock()
	d, known := ws.digests.later[file]
	return d, known
}
