package engine

import (
	"context"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// maxWorkers bounds memory: each worker keeps its own trees of the files that call many others.
const maxWorkers = 8

func workersFor(job *Job) int {
	if job.Workers > 0 {
		return job.Workers
	}
	return min(runtime.GOMAXPROCS(0), maxWorkers)
}

// shareOut runs work on several goroutines, which between them get each number below count once.
// An errgroup would start a goroutine for each number; these keep their buffers and grown stacks.
func shareOut(count, goroutines int, work func(share iter.Seq[int])) {
	var taken atomic.Int64
	share := func(yield func(int) bool) {
		for {
			if i := int(taken.Add(1)) - 1; i >= count || !yield(i) {
				return
			}
		}
	}
	var group sync.WaitGroup
	for range min(goroutines, count) {
		group.Go(func() { work(share) })
	}
	group.Wait()
}

// each gives every number below count a turn on one of some new workers, until ctx ends.
func (ws *workspace) each(ctx context.Context, count, workers int, do func(w *worker, i int)) {
	shareOut(count, workers, func(share iter.Seq[int]) {
		w := newWorker(ws)
		w.buffer = spareBuffers.Get().(*readBuffer)
		defer spareBuffers.Put(w.buffer)
		defer w.releaseTrees()
		for i := range share {
			if ctx.Err() != nil {
				return
			}
			do(w, i)
			w.endTurn()
		}
	})
}

// eachFile does something for each of some files, in parallel. The text that read returns lasts
// only until do returns, and is empty if the file cannot be read.
func (ws *workspace) eachFile(files []string, do func(i int, read func() string)) {
	shareOut(len(files), ws.workers, func(share iter.Seq[int]) {
		buffer := spareBuffers.Get().(*readBuffer)
		defer spareBuffers.Put(buffer)
		var file string
		read := func() string {
			text, _ := ws.borrowSource(file, buffer)
			return text
		}
		for i := range share {
			file = files[i]
			do(i, read)
		}
	})
}
