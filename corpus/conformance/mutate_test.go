package conformance

import (
	"math/rand/v2"
	"strings"

	"tflint/nixparse"
)

// fragments are where a lexer or a grammar is most likely to differ from Nix's.
var fragments = append(strings.Fields(`
	( ) [ ] { } ${ $ $$ " '' ''' ''$ ''\ ' \ # /* */ ; : , . ... @ = ? ! - + ++ * / // < > <= == != && || -> |> <| ~ _
	or let in rec with assert inherit if then else __curPos __add x x: x:x x.y 0 1 0. .5 1. 1.e3 e ./x ~/ /x <x> ${x} ${"x"}
	x=1; x.y=1; x={}; x=rec{y=1;};
`), " ", "\n", "\r", "\t", "\x00", "\xff", "inherit x;", " or ", " ? x")

// mutate makes one to three small changes. Half of them follow the syntax tree, since few blind ones
// leave a file valid.
func mutate(random *rand.Rand, source string) string {
	for range max(1, random.IntN(6)-2) {
		target, other := anySpan(random, source), anySpan(random, source)
		if file, err := nixparse.Parse(source); err == nil && random.IntN(2) == 0 {
			target, other = anyNode(random, file), anyNode(random, file)
		}
		old, fragment := source[target.Start:target.End], fragments[random.IntN(len(fragments))]
		choices := []string{
			"", fragment, fragment + old, old + fragment, old + old, old + " " + fragment + " " + old,
			source[other.Start:other.End], strings.Join(strings.Fields(old), ""),
		}
		source = source[:target.Start] + choices[random.IntN(len(choices))] + source[target.End:]
	}
	return source
}

func anySpan(random *rand.Rand, source string) nixparse.Span {
	start := random.IntN(len(source) + 1)
	return nixparse.Span{Start: int32(start), End: int32(min(start+1+random.IntN(6), len(source)))}
}

func anyNode(random *rand.Rand, file *nixparse.File) nixparse.Span {
	var spans []nixparse.Span
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		spans = append(spans, n.Span())
		return true
	})
	return spans[random.IntN(len(spans))]
}
