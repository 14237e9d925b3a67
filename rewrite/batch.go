package rewrite

import (
	"slices"

	"tflint/nixparse"
)

// Batch gathers fixes that do not get in each other's way. The zero value is empty.
type Batch struct {
	added map[*Fix]bool
	files []*File
	plans map[*File]*filePlan
}

// filePlan is all that a batch does to one file.
type filePlan struct {
	ops  []op
	seen map[op]bool
	// declared holds the code of each new binding and argument.
	declared map[declaration]string
	// claims has an entry for each byte, at 2i+1, and for each gap between two, at 2i.
	claims []claim
}

type declaration struct {
	owner nixparse.Node
	name  string
}

type claim uint8

const (
	free    claim = iota
	relied        // fixes need it to stay
	changed       // one fix changes it
)

// Add takes in a fix, unless it overlaps one that came before: that fix must wait for the next batch.
func (b *Batch) Add(fix *Fix) bool {
	if b.added == nil {
		b.added, b.plans = map[*Fix]bool{}, map[*File]*filePlan{}
	}
	parts := fix.parts(b.added)
	for _, part := range parts {
		for _, o := range part.ops {
			if plan := b.plans[o.file]; plan != nil && plan.refuses(o) {
				return false
			}
		}
	}
	for _, part := range parts {
		b.added[part] = true
		for _, o := range part.ops {
			b.planFor(o.file).take(o)
		}
	}
	return true
}

// Files lists the files that the batch changes, in the order in which they came up.
func (b *Batch) Files() []*File { return b.files }

// Files lists the files that the fix changes or relies on. The fix must be complete.
func (f *Fix) Files() []*File {
	if f.files == nil {
		seen := map[*File]bool{}
		f.eachFile(func(file *File) {
			if !seen[file] {
				seen[file] = true
				f.files = append(f.files, file)
			}
		})
	}
	return f.files
}

func (f *Fix) eachFile(visit func(*File)) {
	for _, o := range f.ops {
		visit(o.file)
	}
	for _, required := range f.requires {
		// Only a shared part repays a list of its own.
		if required.users == 1 {
			required.eachFile(visit)
			continue
		}
		for _, file := range required.Files() {
			visit(file)
		}
	}
}

// parts lists f and what it requires, less those that are done.
func (f *Fix) parts(done map[*Fix]bool) []*Fix {
	var parts []*Fix
	if !done[f] {
		parts = append(parts, f)
	}
	listed := map[*Fix]bool{}
	for i := 0; i < len(parts); i++ {
		for _, required := range parts[i].requires {
			if !done[required] && !listed[required] {
				parts, listed[required] = append(parts, required), true
			}
		}
	}
	return parts
}

func (b *Batch) planFor(file *File) *filePlan {
	plan := b.plans[file]
	if plan == nil {
		plan = &filePlan{
			seen:     map[op]bool{},
			declared: map[declaration]string{},
			claims:   make([]claim, 2*len(file.Source)+1),
		}
		b.plans[file] = plan
		b.files = append(b.files, file)
	}
	return plan
}

func (p *filePlan) refuses(o op) bool {
	if p.seen[o] {
		return false
	}
	if code, ok := p.declared[declaration{o.node, o.name}]; ok && o.declares() {
		return code != o.text
	}
	wanted, claims := p.claimOf(o)
	return slices.ContainsFunc(claims, func(held claim) bool {
		return held == changed || held == relied && wanted == changed
	})
}

func (p *filePlan) take(o op) {
	if p.seen[o] {
		return
	}
	p.seen[o] = true
	if o.declares() {
		key := declaration{o.node, o.name}
		// One fix may merge two arguments into one, and then the first one's default holds.
		if code, ok := p.declared[key]; ok && (code == o.text || o.kind == opAddArgument) {
			return
		}
		p.declared[key] = o.text
	}
	p.ops = append(p.ops, o)
	wanted, claims := p.claimOf(o)
	for i := range claims {
		claims[i] = max(claims[i], wanted)
	}
}

func (o op) declares() bool {
	return o.kind == opBindBefore || o.kind == opBindAfter || o.kind == opBindAround || o.kind == opAddArgument
}

// claimOf says what an op needs of which part of the file.
func (p *filePlan) claimOf(o op) (claim, []claim) {
	wanted, span := changed, o.span
	switch o.kind {
	case opReplace, opWrap, opDelete:
	case opKeep:
		wanted = relied
	case opRemove, opDiscard:
		span = o.file.extent(o.node)
	case opBindBefore, opBindAfter, opAddArgument:
		start := o.node.Span().Start
		wanted, span = relied, nixparse.Span{Start: start, End: start + 1}
	case opBindAround:
		wanted, span = relied, at(o.node.Span().Start)
	case opRebind, opDropIfUnused, opNote:
		return free, nil
	}
	if span.Start == span.End {
		return wanted, p.claims[2*span.Start : 2*span.Start+1]
	}
	return wanted, p.claims[2*span.Start+1 : 2*span.End]
}
