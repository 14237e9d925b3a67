package walk

import (
	"runtime"
	"slices"
	"strings"
	"sync"
)

// search is one descent from a folder.
type search struct {
	walker *Walker
	skip   func(abs string, isDir bool) bool
	// wide is set in a search for callers, where a file that is missed gets broken. In git it takes in
	// hidden folders, and ignored files too, though no ignored folder.
	wide  bool
	group sync.WaitGroup
	// helpers holds a token for each goroutine of the group.
	helpers chan struct{}

	// found is sorted. The other results are in no order.
	found      []string
	mu         sync.Mutex
	links      []link
	unreadable []failure
}

type failure struct {
	path string
	err  error
}

// branch holds the files that a search takes from one folder, and a branch for each folder in that.
type branch struct {
	files []string
	below []branch
}

func (w *Walker) search(dir string, skip func(abs string, isDir bool) bool, wide bool) *search {
	s := &search{walker: w, skip: skip, wide: wide}
	// More goroutines than processors, so that one is always ready when another runs dry.
	s.helpers = make(chan struct{}, 2*runtime.GOMAXPROCS(0))
	var top branch
	s.visit(dir, w.ignoresAbove(dir), &top)
	s.group.Wait()
	s.found = top.sorted()
	return s
}

// sorted returns all the files of a branch. Those of one folder stay together, so only the first of
// each has to be compared, which takes a fifth of the time of sorting them all.
func (b branch) sorted() []string {
	if len(b.below) == 0 {
		return b.files
	}
	runs := slices.AppendSeq(make([][]string, 0, len(b.files)+len(b.below)), slices.Chunk(b.files, 1))
	for _, inner := range b.below {
		if files := inner.sorted(); len(files) > 0 {
			runs = append(runs, files)
		}
	}
	slices.SortFunc(runs, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	return slices.Concat(runs...)
}

func (s *search) visit(dir string, outer ignores, into *branch) {
	list := s.walker.list(dir)
	if list.err != nil {
		s.mu.Lock()
		s.unreadable = append(s.unreadable, failure{dir, list.err})
		s.mu.Unlock()
	}
	rules := s.walker.enter(outer, dir, list.marks)
	wide, folders := s.wide && rules.repository != nil && !rules.trackedOnly, list.folders
	if wide && len(list.hidden) > 0 {
		folders = slices.Concat(folders, list.hidden)
	}
	if s.wide && len(list.links) > 0 {
		links := rules.follow(list.links)
		s.mu.Lock()
		s.links = append(s.links, links...)
		s.mu.Unlock()
	}
	into.files, into.below = list.files, make([]branch, len(folders))
	isLeftOut := func(file string) bool { return rules.leavesOut(file) || s.leavesOut(file, false) }
	if !wide && slices.ContainsFunc(list.files, isLeftOut) {
		into.files = slices.DeleteFunc(slices.Clone(list.files), isLeftOut)
	}
	s.visitAll(folders, rules, into.below)
}

// visitAll visits the folders in one folder. Whenever a goroutine is free, that takes half of what is left.
func (s *search) visitAll(folders []string, rules ignores, into []branch) {
	for i := 0; i < len(folders); i++ {
		if half := (i + len(folders) + 1) / 2; half < len(folders) && s.handOver(folders[half:], rules, into[half:]) {
			folders = folders[:half]
		}
		if inner, ignored := rules.judge(folders[i], true); !ignored && !s.leavesOut(folders[i], true) {
			s.visit(folders[i], inner, &into[i])
		}
	}
}

func (s *search) handOver(folders []string, rules ignores, into []branch) bool {
	select {
	case s.helpers <- struct{}{}:
	default:
		return false
	}
	s.group.Go(func() {
		s.visitAll(folders, rules, into)
		<-s.helpers
	})
	return true
}

func (s *search) leavesOut(path string, isDir bool) bool {
	return s.skip != nil && s.skip(path, isDir)
}
