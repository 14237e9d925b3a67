package catalog

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func everyAttribute() []Attribute { return slices.Concat(attributeTables[:]...) }

var offerTables = map[string][]Offer{"CUDA": cudaOffers, "cuDNN": cudnnOffers, "Bazel": bazelOffers, "Python": pythonOffers}

func TestEveryRowNamesAPublicSource(t *testing.T) {
	repository := regexp.MustCompile(`(^| )[\w-]+/[\w.-]+(#\d+$|,? \S)`)
	check := func(row any, source Source) {
		t.Helper()
		if !repository.MatchString(source.Place) || strings.Contains(source.Place, "..") {
			t.Errorf("%v: %q names no place in a repository and no pull request", row, source.Place)
		}
	}
	for _, row := range branchOffs {
		check(row, row.source)
	}
	for _, row := range everyAttribute() {
		check(row, row.Source)
	}
	for _, offers := range offerTables {
		for _, row := range offers {
			check(row, row.Source)
		}
	}
	for _, row := range cudnnNeeds {
		check(row, row.source)
	}
	for _, row := range versionedRows {
		check(row, row.source)
	}
	for _, row := range recipeRows {
		check(row, row.source)
	}
	for _, row := range argumentRows {
		check(row, row.source)
	}
	for _, row := range hostCompilerRows {
		check(row, row.source)
	}
	for _, row := range defaultGCCRows {
		check(row, row.source)
	}
	for _, component := range components {
		check(component.Name, component.Source)
		for _, row := range component.outputs {
			check(component.Name, row.source)
		}
	}
	for _, row := range ownerRows {
		check(row, row.source)
	}
	for _, row := range leadRows() {
		check(row, row.source)
	}
	for _, row := range movedRows {
		check(row, row.source)
	}
	for _, row := range capabilityRows {
		check(row, row.source)
	}
	for _, row := range tensorRTNeeds {
		check(row, row.source)
	}
	for _, row := range wheelRows {
		check(row, row.source)
	}
	check("toolkit members", toolkitMembers.source)
	check("TensorFlow members", tensorFlowMembers.source)
	for _, row := range loadedRows {
		check("what TensorFlow loads", row.members.source)
	}
	check("tested builds", tensorFlow.buildsSource)
	check("hermetic CUDA", tensorFlow.hermeticSource)
}

func TestBranchOffsAreInOrderAndEndWithNewest(t *testing.T) {
	for i, b := range branchOffs[1:] {
		previous := branchOffs[i]
		if b.release <= previous.release || b.day <= previous.day && !b.release.Provisional() {
			t.Errorf("%v does not follow %v", b, previous)
		}
	}
	if last := branchOffs[len(branchOffs)-1]; last.release != Newest || last.day != 0 {
		t.Errorf("the last row is %v, want %v with no day", last, Newest)
	}
}

func TestAttributeRowsAreConsistent(t *testing.T) {
	seen := map[Successor]bool{}
	for _, row := range everyAttribute() {
		if seen[to(row.Scope, row.Name)] {
			t.Errorf("%s has two rows", row.Name)
		}
		seen[to(row.Scope, row.Name)] = true

		stages := slices.DeleteFunc([]Release{row.Since, row.Aliased, row.Warns, row.Throws, row.Gone}, func(r Release) bool { return r == 0 })
		if !slices.IsSorted(stages) {
			t.Errorf("%s: stages %v are out of order", row.Name, stages)
		}
		for _, stage := range stages {
			if !slices.Contains(Releases(), stage) {
				t.Errorf("%s: %v is no release", row.Name, stage)
			}
		}
		if row.Outdated(Newest) && row.Successor.Path == "" && row.Advice == "" {
			t.Errorf("%s is outdated, with neither successor nor advice", row.Name)
		}
	}
}

func TestEveryRenameEndsInACurrentName(t *testing.T) {
	rows := everyAttribute()
	for _, row := range rows {
		link, steps := &row, 0
		for ok := true; ok; link, ok = Lookup(link.Successor.Scope, link.Successor.Path) {
			if steps++; steps > len(rows) {
				t.Fatalf("the renames of %s go round in a circle", row.Name)
			}
		}
		for _, release := range Releases() {
			end, ok := row.Replacement(release)
			// A chain that ends in a removed name gives no replacement, and so needs advice.
			if isOutdated := row.Outdated(release); ok && !isOutdated || isOutdated && !ok && row.Advice == "" {
				t.Errorf("%s on %v: has a replacement is %v, though outdated is %v", row.Name, release, ok, isOutdated)
			}
			head, _, _ := strings.Cut(end.Path, ".")
			if status := StatusOf(end.Scope, head, release); ok && status > Present {
				t.Errorf("%s on %v becomes %s, whose status is %d", row.Name, release, end.Path, status)
			}
		}
	}
}

func TestOffersCoverEveryRelease(t *testing.T) {
	for name, offers := range offerTables {
		var next Release
		for _, offer := range offers {
			if offer.Releases.From != next {
				t.Errorf("%s: %v does not start at %v", name, offer.Releases, next)
			}
			next = offer.Releases.Until
			if !slices.IsSortedFunc(offer.Versions, Version.Compare) || !slices.Contains(offer.Versions, offer.Default) {
				t.Errorf("%s: %v is out of order or lacks its default %v", name, offer.Versions, offer.Default)
			}
		}
		if next != 0 {
			t.Errorf("%s ends at %v", name, next)
		}
	}
}

func TestOutputRowsLeaveNoGap(t *testing.T) {
	for _, component := range components {
		for i := 1; i < len(component.outputs); i++ {
			if component.outputs[i].releases.From != component.outputs[i-1].releases.Until {
				t.Errorf("%s: output row %d does not follow the one before", component.Name, i)
			}
		}
	}
	for _, release := range Releases() {
		for _, member := range slices.Concat(ToolkitComponents(release), TensorFlowComponents(release)) {
			if _, known := member.Component.Outputs(release); !known {
				t.Errorf("the outputs of %s on %v are not known", member.Component.Name, release)
			}
		}
	}
}

func TestNoOwnerRowHidesAnother(t *testing.T) {
	for _, row := range ownerRows {
		component, ok := ComponentNamed(row.component)
		if !ok {
			t.Fatalf("%s is no component", row.component)
		}
		for _, cuda := range everyCUDA {
			if !row.cuda.Contains(cuda) || !component.CUDA.Contains(cuda) {
				continue
			}
			for _, file := range row.files() {
				if owner, _ := OwnerOf(strings.TrimSuffix(file, "*"), cuda); owner.Component != component {
					t.Errorf("%s on CUDA %v is not given to %s", file, cuda, row.component)
				}
			}
		}
	}
}

func TestMembersAreThereForTheirOwnFiles(t *testing.T) {
	for _, member := range TensorFlowComponents(Newest) {
		file := "include/" + member.Reason
		switch {
		case member.Reason == "":
			continue
		case strings.HasSuffix(file, ".cuh"):
			file = "include/cub/block/" + member.Reason
		case !strings.HasSuffix(file, ".h"):
			file = member.Reason
		}
		if owner, _ := OwnerOf(file, series(13)); owner.Component != member.Component || !owner.Source.Verified {
			t.Errorf("%s is not known to be in %s", file, member.Component.Name)
		}
	}
}

func TestTheManualAgreesWithTheRows(t *testing.T) {
	manual, err := os.ReadFile("../../docs/releases.md")
	if err != nil {
		t.Fatal(err)
	}
	span := func(o Offer) string {
		text := o.Oldest().String()
		if o.Newest() != o.Oldest() {
			text += "–" + o.Newest().String()
		}
		if !o.Source.Verified {
			text += "?"
		}
		return text
	}
	for _, release := range Releases() {
		cuda := CUDAOn(release)
		row := fmt.Sprintf("| %v | %s (%v) | %s | %s | %s |", release,
			span(cuda), cuda.Default, span(CuDNNOn(release)), span(BazelOn(release)), span(PythonOn(release)))
		if release >= StdenvLibWarns && !strings.Contains(string(manual), row) {
			t.Errorf("docs/releases.md lacks the row\n%s", row)
		}
	}
}

// The rules ask whether a successor, an owner or a moved path is verified. These rows they take on trust.
func TestRowsThatFixesTakeOnTrustAreVerified(t *testing.T) {
	sources := map[string]Source{"toolkit members": toolkitMembers.source, "TensorFlow members": tensorFlowMembers.source}
	for _, component := range components {
		sources[component.Name] = component.Source
		for _, row := range component.outputs {
			sources[fmt.Sprint("outputs of ", component.Name, row.releases)] = row.source
		}
	}
	for _, row := range versionedRows {
		sources[fmt.Sprint(row)] = row.source
	}
	for _, row := range libRows {
		sources["lib."+row.Name] = row.Source
	}
	for what, source := range sources {
		if !source.Verified {
			t.Errorf("%s is only recalled, from %s", what, source.Place)
		}
	}
}
