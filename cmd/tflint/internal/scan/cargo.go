package scan

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"tflint/rules/catalog"
)

type dependencyTables struct {
	// A dependency is a version, or a table.
	Dependencies map[string]any `toml:"dependencies"`
	Build        map[string]any `toml:"build-dependencies"`
	Dev          map[string]any `toml:"dev-dependencies"`
}

type manifest struct {
	dependencyTables
	Package struct {
		Name string `toml:"name"`
	} `toml:"package"`
	Workspace dependencyTables            `toml:"workspace"`
	Target    map[string]dependencyTables `toml:"target"`
	Features  map[string][]string         `toml:"features"`
}

// decodeTOML reports false for a file that does not parse. Test data and templates have such files.
func decodeTOML[Document any](s *source) (document Document, ok bool) {
	err := toml.Unmarshal(s.text, &document)
	if err != nil {
		s.note.unseenData = "this file is no valid TOML"
	}
	return document, err == nil
}

// offsetOf finds the line of a name, which the TOML library does not keep.
func (s *source) offsetOf(name string) int {
	for at, word := range wordsFrom(s.text, name, isFileName) {
		if len(word) == len(name) {
			return at
		}
	}
	return max(0, bytes.Index(s.text, []byte(name)))
}

func findInCargoManifest(s *source) {
	m, ok := decodeTOML[manifest](s)
	if !ok {
		return
	}
	s.note.crate = m.Package.Name
	tables := []dependencyTables{m.dependencyTables, m.Workspace}
	for _, target := range m.Target {
		tables = append(tables, target)
	}
	crates := map[string]string{}
	for _, table := range tables {
		for _, dependencies := range []map[string]any{table.Dependencies, table.Build} {
			for key, dependency := range dependencies {
				crates[key] = s.tryDependency(key, dependency, "")
			}
		}
		for key, dependency := range table.Dev {
			s.tryDependency(key, dependency, catalog.InTest)
		}
	}
	for _, enabled := range m.Features {
		for _, item := range enabled {
			if key, feature, ok := strings.Cut(item, "/"); ok {
				crate := crates[strings.TrimSuffix(key, "?")]
				s.tryMarked(catalog.ByCrate, crate+"/"+feature, s.offsetOf(item), true)
				s.noteCUDAFeature(crate, feature, s.offsetOf(item))
			}
		}
	}
}

// tryDependency takes each feature of a dependency as a name, and returns the crate's.
func (s *source) tryDependency(key string, dependency any, mark catalog.Mark) string {
	table, _ := dependency.(map[string]any)
	renamed, _ := table["package"].(string)
	crate := cmp.Or(renamed, key)
	features, _ := table["features"].([]any)
	// The workspace's own entry says whether the defaults are on.
	if table["default-features"] != false && table["default_features"] != false && table["workspace"] != true {
		features = append(features, "default")
	}
	if table["optional"] == true {
		mark = cmp.Or(mark, catalog.InOption)
	}
	names := []string{crate}
	for _, feature := range features {
		if feature, ok := feature.(string); ok {
			names = append(names, s.featureName(crate, feature))
			if mark != catalog.InTest {
				s.noteCUDAFeature(crate, feature, s.offsetOf(key))
			}
		}
	}
	for _, name := range names {
		if h, ok := s.try(catalog.ByCrate, []byte(name), 0); ok {
			h.at, h.Mark = s.offsetOf(key), mark
		}
	}
	return crate
}

// noteCUDAFeature notes a crate that has no row and is asked for CUDA, which it may well build from C++ sources of its own.
func (s *source) noteCUDAFeature(crate, feature string, at int) {
	_, isLibrary := catalog.LibraryIn(feature)
	hasRows := s.isEvidence(catalog.ByCrate, []byte(s.featureName(crate, "default")))
	if crate != "" && !hasRows && (isLibrary || strings.Contains(feature, "cuda")) {
		s.note.cudaCrates = append(s.note.cudaCrates, expected{crate, s.place(at, "Cargo fetches "+crate+", with the feature "+feature)})
	}
}

// featureName spells a feature as evidence. A crate that counts in itself stands for its defaults.
func (s *source) featureName(crate, feature string) string {
	if feature == "default" && s.isEvidence(catalog.ByCrate, []byte(crate)) {
		return crate
	}
	return crate + "/" + feature
}

type lockedCrate struct {
	Name string `toml:"name"`
	// Source is empty for a crate of the workspace.
	Source       string   `toml:"source"`
	Dependencies []string `toml:"dependencies"`
}

// findInCargoLock finds the CUDA crates that other projects' crates bring in. A manifest says more of the rest.
func findInCargoLock(s *source) {
	lock, _ := decodeTOML[struct {
		Crates []lockedCrate `toml:"package"`
	}](s)
	for _, crate := range lock.Crates {
		name := s.featureName(crate.Name, "default")
		if !s.isEvidence(catalog.ByCrate, []byte(name)) {
			continue
		}
		users := slices.DeleteFunc(slices.Clone(lock.Crates), func(user lockedCrate) bool {
			return !slices.ContainsFunc(user.Dependencies, func(d string) bool { return d == crate.Name || strings.HasPrefix(d, crate.Name+" ") })
		})
		fetched := slices.IndexFunc(users, func(user lockedCrate) bool { return user.Source != "" })
		if len(users) > 0 && fetched < 0 {
			continue
		}
		// The lock has every feature's crates, be it on or off.
		at := s.offsetOf(`name = "` + crate.Name + `"`)
		s.tryMarked(catalog.ByCrate, name, at, true)
		if fetched >= 0 {
			s.outOfView(at, "Cargo fetches "+users[fetched].Name+", which uses "+crate.Name)
		}
	}
}
