package origin

import "tflint/nixparse"

// shortClimb is more levels than real code has, which so never pays for the memory of Nearest.
const shortClimb = 64

type climb struct {
	question string
	from     nixparse.Node
}

// Nearest returns the first node that a test accepts, from n up to the root, or nil. A question must
// always come with the same test: long climbs are remembered under it, so that asking from each level
// of deep code does not cost the square of its depth.
func (f *File) Nearest(n nixparse.Node, question string, accepts func(nixparse.Node) bool) nixparse.Node {
	var passed []nixparse.Node
	for steps := 0; n != nil && !accepts(n); n, steps = n.Parent(), steps+1 {
		if steps < shortClimb {
			continue
		}
		if found, known := f.nearest[climb{question, n}]; known {
			n = found
			break
		}
		passed = append(passed, n)
	}
	if passed != nil && f.nearest == nil {
		f.nearest = map[climb]nixparse.Node{}
	}
	for _, from := range passed {
		f.nearest[climb{question, from}] = n
	}
	return n
}
