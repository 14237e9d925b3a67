package walk

import (
	"runtime"
	"slices"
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

	// found is all but sorted, which leaves a sort little to do. The other results are in no order.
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
	files, folders []string
	below          []branch
}

func (w *Walker) search(dir string, skip func(abs string, isDir bool) bool, wide bool) *search {
	s := &search{walker: w, skip: skip, wide: wide}
	// More goroutines than processors, so that one is always ready when another runs dry.
	s.helpers = make(chan struct{}, 2*runtime.GOMAXPROCS(0))
	var top branch
	s.visit(dir, w.ignoresAbove(dir), &top)
	s.group.Wait()
	s.found = top.appendTo(make([]string, 0, top.size()))
	return s
}

// appendTo appends all the files of a branch, in the order of their paths but for hidden folders.
func (b *branch) appendTo(found []string) []string {
	own := b.files
	for i := range b.below {
		for ; len(own) > 0 && compareAsFolders(own[0], b.folders[i]) < 0; own = own[1:] {
			found = append(found, own[0])
		}
		found = b.below[i].appendTo(found)
	}
	return append(found, own...)
}

func (b *branch) size() int {
	size := len(b.files)
	for i := range b.below {
		size += b.below[i].size()
	}
	return size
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
		folders = slices.Concat(list.hidden, folders)
	}
	if s.wide && len(list.links) > 0 {
		links := rules.follow(list.links)
		s.mu.Lock()
		s.links = append(s.links, links...)
		s.mu.Unlock()
	}
	*into = branch{list.files, folders, make([]branch, len(folders))}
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
