package corpus_test

import (
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
)

// An addition changes a case in a way that has no bearing on what its CUDA names mean.
// It returns false, and changes nothing, if the case has no place for it.
type addition struct {
	name  string
	apply func(*variant, *rand.Rand) bool
}

var additions = []addition{
	{"an overlay that nothing applies", addsFile(strayOverlays...)},
	{"a function that only looks like an overlay", addsFile(lookalikes...)},
	{"a package set that only its own file uses", addsFile(privateSets...)},
	{"a file that does not parse", addsFile(brokenFiles...)},
	{"an applied overlay in another file", addsFile(fileApplyingOverlay...)},
	{"an applied overlay in the case", applyOverlay},
	{"a binding", addBinding},
	{"an optional argument", addOptionalArgument},
	{"a required argument", addRequiredArgument},
	{"renamed parameters", renameParameters},
}

// In the texts below, FINAL and PREV stand for two parameters, whose names vary. None needs a name from outside.
var (
	strayOverlays = []string{
		`FINAL: PREV: { cudnn = FINAL.callPackage ./spare-cudnn.nix { }; }`,
		`FINAL: PREV: { cudatoolkit = PREV.stdenv.mkDerivation { name = "spare"; }; nccl = FINAL.cudatoolkit; }`,
		`FINAL: PREV: { cudaPackages = FINAL.callPackage ./spare-set.nix { }; }`,
		`FINAL: PREV: { cudaPackages = PREV.cudaPackages_13_0; }`,
		`FINAL: PREV: { inherit (PREV.cudaPackages_13_0) cudatoolkit cudnn nccl; }`,
		`FINAL: PREV: { cudatoolkit = PREV.cudatoolkit_10_2; cudnn = PREV.cudnn_cudatoolkit_10_2; }`,
		`FINAL: PREV: PREV.lib.optionalAttrs PREV.stdenv.isLinux { cudnn = PREV.cudaPackages_13_0.cudnn; }`,
		`FINAL: PREV: if PREV ? cudnn then { } else { cudnn = FINAL.callPackage ./spare-cudnn.nix { }; }`,
		`FINAL: PREV: { cudaPackages = PREV.cudaPackages.overrideScope (_: _: { cudnn = FINAL.hello; }); }`,
		`FINAL: PREV: { addOpenGLRunpath = PREV.addDriverRunpath; cudatoolkit_10 = FINAL.hello; cudaPackages_11_8 = { }; }`,
		`FINAL: PREV: { stdenv = PREV.stdenv // { inherit (PREV) lib; }; symlinkJoin = PREV.buildEnv; }`,
	}
	lookalikes = []string{
		`FINAL: PREV: { cudnn = FINAL.callCabal2nix "cudnn" ./. { }; nccl = FINAL.callHackage "nccl" "1.0" { }; }`,
		`{ haskellPackages }: haskellPackages.extend (FINAL: PREV: { cudnn = FINAL.callPackage ./spare-cudnn.nix { }; })`,
		`{ python3 }: python3.override { packageOverrides = FINAL: PREV: { nccl = FINAL.callPackage ./spare-nccl.nix { }; }; }`,
		`FINAL: PREV: { cudnn = "9.${PREV}"; cudatoolkit = FINAL; nccl = "2"; cudaPackages = [ ]; }`,
		`{ stdenv }: stdenv.mkDerivation (FINAL: { name = "spare"; cudnn = "9"; passthru.cudatoolkit = FINAL.cudnn; })`,
		`{ hello }: hello.overrideAttrs (FINAL: PREV: { cudnn = PREV.version; nccl = FINAL.cudnn; })`,
		`{ lib }: lib.mapAttrs (FINAL: PREV: { cudatoolkit = FINAL; cudnn = PREV; }) { }`,
		`{ cudnn = "9.1"; cudatoolkit.version = "12.4"; cudaPackages = { }; }`,
	}
	privateSets = []string{
		`{ lib, newScope }: lib.makeScope newScope (FINAL: { cudnn = FINAL.callPackage ./spare-cudnn.nix { }; cudatoolkit = FINAL.cudnn; })`,
		`{ lib, newScope }: { cudaPackages = lib.makeScope newScope (FINAL: { cuda_nvcc = FINAL.callPackage ./spare-nvcc.nix { }; cudaVersion = "12.0"; }); }`,
		`FINAL: { cudaMajorMinorVersion = "12.4"; cudaPackages = FINAL; backendStdenv = null; cudnn = FINAL.callPackage ./spare-cudnn.nix { }; }`,
		`(import <nixpkgs> { overlays = [ (FINAL: PREV: { cudnn = FINAL.hello; cudaPackages = { }; }) ]; }).hello`,
		`{ pkgs }: (pkgs.extend (FINAL: PREV: { inherit (PREV.cudaPackages_13_0) cudatoolkit cudnn; })).hello`,
		`{ pkgs }: (pkgs.cudaPackages.overrideScope (FINAL: PREV: { nccl = FINAL.callPackage ./spare-nccl.nix { }; })).nccl`,
	}
	brokenFiles = []string{
		`{ cudnn = `,
		`FINAL: PREV: { cudaPackages = FINAL.callPackage ./spare-set.nix { }`,
		`{ pkgs }: pkgs.callPackage ./default.nix { cudnn = "`,
		"<<<<<<< ours\n{ a = import ../default.nix; b = ./part.nix; c = ./a.nix; }\n=======",
	}
	harmlessOverlays = []string{
		`(FINAL: PREV: { })`,
		`(FINAL: PREV: { spareTool = FINAL.callPackage ({ hello }: hello) { }; })`,
		`(FINAL: PREV: PREV.lib.optionalAttrs true { spareTool = PREV.hello; })`,
		`(FINAL: PREV: { spareTool = PREV.hello; } // { spareNotes = { cudnn = "9"; }; })`,
	}
	// OVERLAY stands for one of harmlessOverlays.
	fileApplyingOverlay = []string{
		`{ ... }: { nixpkgs.overlays = [ OVERLAY ]; }`,
		`import <nixpkgs> { overlays = [ OVERLAY ]; }`,
		`{ pkgs }: pkgs.extend OVERLAY`,
		`{ ... }: { nixpkgs.config.packageOverrides = PREV: { spareTool = PREV.hello; }; }`,
	}

	spareFiles = strings.Fields(`overlay.nix spare.nix overlays/default.nix nix/overlays/cuda.nix hosts/spare/configuration.nix
		tests/fixtures/cuda-packages.nix vendor/cuda-modules/default.nix .direnv/inputs/spare/overlay.nix .cache/spare.nix`)
	spareNames     = strings.Fields("spare overlay overlays packageOverrides scope config self final prev versions")
	parameterPairs = [][2]string{{"final", "prev"}, {"self", "super"}, {"a", "b"}, {"pkgs", "old"}, {"finalAttrs", "previousAttrs"}}
	parameterNames = strings.Fields("final prev self super pkgs ps p q old attrs finalAttrs scope this that")
)

func oneOf[T any](r *rand.Rand, choices []T) T { return choices[r.IntN(len(choices))] }

// spell picks one of the texts and fills in its words in capitals.
func spell(r *rand.Rand, texts []string) string {
	text := strings.ReplaceAll(oneOf(r, texts), "OVERLAY", oneOf(r, harmlessOverlays))
	pair := oneOf(r, parameterPairs)
	return strings.NewReplacer("FINAL", pair[0], "PREV", pair[1]).Replace(text)
}

// variant is a case's input with additions.
type variant struct {
	files tree
	// own names the Nix files of the case itself.
	own []string
	// spans holds the place of each finding on the plain case, moved along with the edits.
	spans []span
	// uncallable is set if the case's callers may lack an added argument, so that the subject has no value.
	uncallable bool
}

type span struct {
	path, rule string
	start, end int
}

func newVariant(input tree, found report) *variant {
	v := &variant{files: maps.Clone(input)}
	v.own = slices.DeleteFunc(input.paths(), func(path string) bool { return !strings.HasSuffix(path, ".nix") })
	for _, f := range found.Findings {
		start, end := f.span(input[f.Path])
		v.spans = append(v.spans, span{f.Path, f.Rule, start, end})
	}
	return v
}

// marks returns the findings that the variant must still draw.
func (v *variant) marks() []mark {
	var marks []mark
	for _, s := range v.spans {
		marks = append(marks, mark{s.path, s.rule, v.files[s.path][s.start:s.end]})
	}
	return marks
}

func (v *variant) replace(path string, at nixparse.Span, text string) {
	start, end := int(at.Start), int(at.End)
	v.files[path] = v.files[path][:start] + text + v.files[path][end:]
	growth := len(text) - (end - start)
	for i := range v.spans {
		s := &v.spans[i]
		if s.path == path && start < s.end {
			s.end += growth
			if end <= s.start {
				s.start += growth
			}
		}
	}
}

func (v *variant) insert(path string, at int32, text string) {
	v.replace(path, nixparse.Span{Start: at, End: at}, text)
}

// pickFile parses one of the case's own files. It gives nil for one that does not parse.
func (v *variant) pickFile(r *rand.Rand) (string, *nixparse.File) {
	path := oneOf(r, v.own)
	file, err := nixparse.Parse(v.files[path])
	if err != nil {
		return path, nil
	}
	return path, file
}

// hasWord is rough on purpose: a name that occurs nowhere in a text can capture nothing there.
func hasWord(text, word string) bool {
	return regexp.MustCompile(`\b` + regexp.QuoteMeta(word) + `\b`).MatchString(text)
}

func nodesOf[N nixparse.Node](file *nixparse.File) []N {
	var nodes []N
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		if node, ok := n.(N); ok {
			nodes = append(nodes, node)
		}
		return true
	})
	return nodes
}

func addsFile(texts ...string) func(*variant, *rand.Rand) bool {
	return func(v *variant, r *rand.Rand) bool {
		name := oneOf(r, spareFiles)
		// The case may import that file or read its folder, even though it is not there.
		top, _, _ := strings.Cut(name, "/")
		if _, exists := v.files[name]; exists || strings.Contains(v.files.String(), "./"+top) {
			return false
		}
		v.files[name] = spell(r, texts) + "\n"
		return true
	}
}

// applyOverlay puts a harmless overlay on a package set of the case.
func applyOverlay(v *variant, r *rand.Rand) bool {
	name, file := v.pickFile(r)
	if file == nil {
		return false
	}
	overlay := spell(r, harmlessOverlays)
	var ways []func()
	for _, call := range nodesOf[*nixparse.Apply](file) {
		if len(call.Args) != 2 || file.Text(call.Args[0]) != "<nixpkgs>" {
			continue
		}
		if set, ok := call.Args[1].(*nixparse.Set); ok && !hasWord(file.Text(set), "overlays") {
			ways = append(ways, func() { v.insert(name, set.Open+1, " overlays = [ "+overlay+" ];") })
		}
	}
	for _, assign := range nodesOf[*nixparse.Assign](file) {
		if list, ok := assign.Value.(*nixparse.List); ok && assign.Path[len(assign.Path)-1].Name == "overlays" {
			ways = append(ways, func() { v.insert(name, list.Span().End-1, " "+overlay+" ") })
		}
	}
	for _, selection := range nodesOf[*nixparse.Select](file) {
		if file.Text(selection) == "pkgs.callPackage" {
			ways = append(ways, func() { v.replace(name, selection.Subject.Span(), "(pkgs.extend "+overlay+")") })
		}
	}
	if len(ways) > 0 {
		oneOf(r, ways)()
	}
	return len(ways) > 0
}

// addBinding binds a name that nothing uses: in a let that is there, or in a new one around a function's body or the file.
func addBinding(v *variant, r *rand.Rand) bool {
	name, file := v.pickFile(r)
	bound := oneOf(r, spareNames)
	if file == nil || hasWord(file.Source, bound) {
		return false
	}
	binding := " " + bound + " = " + spell(r, slices.Concat(strayOverlays, lookalikes, privateSets)) + ";"
	var ways []func()
	for _, let := range nodesOf[*nixparse.Let](file) {
		ways = append(ways, func() { v.insert(name, let.Span().Start+int32(len("let")), binding) })
	}
	for _, function := range nodesOf[*nixparse.Lambda](file) {
		if _, curried := function.Body.(*nixparse.Lambda); !curried {
			ways = append(ways, func() { v.insert(name, function.Colon+1, " let"+binding+" in ") })
		}
	}
	// Nix wants a flake to be a plain set, and a suppression comment above the file would come to cover the let.
	if path.Base(name) != "flake.nix" && !strings.Contains(file.Source, "tflint-nix") {
		ways = append(ways, func() { v.insert(name, file.Root.Span().Start, "let"+binding+" in ") })
	}
	if len(ways) > 0 {
		oneOf(r, ways)()
	}
	return len(ways) > 0
}

func addOptionalArgument(v *variant, r *rand.Rand) bool {
	return addArgument(v, r, "config ? { }", "pkgs ? null", "pkgs ? { }", "self ? null", "final ? null", "prev ? { }",
		"options ? { }", "inputs ? { }", "overlays ? [ ]", "newScope ? null", `system ? "x86_64-linux"`)
}

func addRequiredArgument(v *variant, r *rand.Rand) bool {
	added := addArgument(v, r, "config", "pkgs", "self", "super", "options", "modulesPath", "callPackage", "newScope")
	v.uncallable = v.uncallable || added
	return added
}

// addArgument gives the function that is a file one more argument, which it does not use.
func addArgument(v *variant, r *rand.Rand, arguments ...string) bool {
	name, file := v.pickFile(r)
	if file == nil {
		return false
	}
	argument := oneOf(r, arguments)
	function, ok := file.Root.(*nixparse.Lambda)
	// With @args, what callPackage supplies would be handed on, and so be used.
	if !ok || function.Param != nil || hasWord(file.Source, strings.Fields(argument)[0]) {
		return false
	}
	v.insert(name, function.Formals.Span().Start+1, " "+argument+",")
	return true
}

// renameParameters renames some of a file's plain parameters, with their uses.
func renameParameters(v *variant, r *rand.Rand) bool {
	name, file := v.pickFile(r)
	if file == nil {
		return false
	}
	table := scope.New(file)
	renamed := map[nixparse.Span]string{}
	taken := file.Source
	for _, function := range nodesOf[*nixparse.Lambda](file) {
		to := oneOf(r, parameterNames)
		// In `stdenv: stdenv.lib` the name is all there is to go by, so only names that fit any value change.
		if function.Param == nil || !slices.Contains(parameterNames, function.Param.Name) || hasWord(taken, to) {
			continue
		}
		uses := table.Uses(table.Declared(function, function.Param.Name))
		// In `inherit pkgs;` the name is that of an attribute too.
		if slices.ContainsFunc(uses, func(use nixparse.Node) bool { _, inherited := use.(*nixparse.Attr); return inherited }) {
			continue
		}
		taken += " " + to
		renamed[function.Param.Span()] = to
		for _, use := range uses {
			renamed[use.Span()] = to
		}
	}
	lastFirst := func(a, b nixparse.Span) int { return int(b.Start - a.Start) }
	for _, at := range slices.SortedFunc(maps.Keys(renamed), lastFirst) {
		v.replace(name, at, renamed[at])
	}
	return len(renamed) > 0
}
