package conformance

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"tflint/nixparse"
	"tflint/nixparse/scope"
)

// A generator writes sets in which every declaration of x has a number of its own,
// and every attribute pN reads x.
type generator struct {
	*rand.Rand
	count int
}

func (g *generator) number() int {
	g.count++
	return g.count
}

func (g *generator) set(depth int) string {
	switch g.IntN(12) {
	case 0:
		return fmt.Sprintf("(let x = %d; in %s)", g.number(), g.set(depth))
	case 1:
		return fmt.Sprintf("(let inherit x; in %s)", g.set(depth))
	case 2:
		return fmt.Sprintf("(with { x = %d; }; %s)", g.number(), g.set(depth))
	case 3:
		return fmt.Sprintf("(({ x ? %d }: %s) { })", g.number(), g.set(depth))
	}
	parts := []string{[]string{"{", "rec {"}[g.IntN(2)]}
	for range g.IntN(5) {
		prefix := []string{"", "", "a.", "a.a."}[g.IntN(4)]
		switch choice := g.IntN(8); {
		case choice == 0:
			parts = append(parts, "inherit x;")
		case choice <= 2:
			parts = append(parts, fmt.Sprintf("%sx = %d;", prefix, g.number()))
		case choice <= 5 && depth > 0:
			parts = append(parts, fmt.Sprintf("%sa = %s;", prefix, g.set(depth-1)))
		default:
			parts = append(parts, fmt.Sprintf("%sp%d = x;", prefix, g.number()))
		}
	}
	return strings.Join(parts, " ") + " }"
}

// numberOf follows a reference to x to the number that the resolver says it has.
func numberOf(file *nixparse.File, table *scope.Table, ref nixparse.Node) string {
	var holder nixparse.Node
	switch resolution := table.Resolve(ref); {
	case resolution.With != nil:
		holder = resolution.With.Subject
	case file.Text(resolution.Binding.Decl.Parent()) == "inherit x;":
		return numberOf(file, table, resolution.Binding.Decl)
	default:
		holder = resolution.Binding.Decl.Parent()
	}
	return strings.Trim(file.Text(holder), "{}ax.?=; ")
}

func TestResolverAgainstNix(t *testing.T) {
	g := generator{Rand: rand.New(rand.NewPCG(*seed, 0))}
	type probe struct{ number, source string }
	var sources []string
	ours := map[string]probe{}
	for len(sources) < 3000 {
		source := "(with { x = 0; }; " + g.set(3) + ")"
		file, err := nixparse.Parse(source)
		if err != nil || has(file, mergesLiteralDeeply(file)) {
			continue
		}
		sources = append(sources, source)
		table := scope.New(file)
		for _, variable := range file.Vars {
			path := variable.Parent().(*nixparse.Assign).Path
			ours[path[len(path)-1].Name] = probe{numberOf(file, table, variable), source}
		}
	}
	_, text := askNix(t, "[ "+strings.Join(sources, "\n")+" ]", "--eval", "--strict", "--json")
	theirs := regexp.MustCompile(`"(p\d+)":(\d+)`).FindAllStringSubmatch(text, -1)
	if len(theirs) != len(ours) {
		t.Fatalf("Nix gave %d of %d values: %.500s", len(theirs), len(ours), text)
	}
	for _, match := range theirs {
		if got := ours[match[1]]; got.number != match[2] {
			t.Errorf("%s is %s here and %s in Nix: %s", match[1], got.number, match[2], got.source)
		}
	}
}
