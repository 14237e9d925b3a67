package scan

import (
	"bytes"
	"path"
	"strings"

	"tflint/rules/catalog"
)

// A language is a kind of text file.
type language struct {
	// find looks for names, in a text whose comments have been blanked.
	find     func(s *source)
	comments *commentStyle
	branches func(code []byte) branches
	// isCommon is set where most files have no evidence, and find notes nothing else.
	isCommon bool
}

func (l *language) search(s *source) {
	l.find(s)
	switch l {
	case cLanguage, goLanguage, rustLanguage, pythonLanguage, setupLanguage:
		s.findMentions(true)
	case cmakeLanguage, makeLanguage, autoconf, mesonLanguage, bazelLanguage, shellLanguage, otherLanguage, patchLanguage:
		s.findMentions(false)
	}
}

var (
	cLanguage = &language{findInC, slashComments, preprocessorBranches, true}
	// cgo keeps its C in comments.
	goLanguage     = &language{find: findInGo}
	rustLanguage   = &language{findInRust, slashComments, nil, true}
	pythonLanguage = &language{findInPython, pythonComments, indentedBranches, true}
	setupLanguage  = &language{findInSetup, pythonComments, indentedBranches, false}
	cmakeLanguage  = &language{findInCMake, cmakeComments, cmakeBranches, false}
	makeLanguage   = &language{findInCommands, hashComments, makeBranches, false}
	shellLanguage  = &language{findInShell, shellComments, shellBranches, true}
	autoconf       = &language{findInAutoconf, autoconfComments, shellBranches, false}
	mesonLanguage  = &language{findInMeson, hashComments, mesonBranches, false}
	bazelLanguage  = &language{findInBazel, pythonComments, nil, false}
	cargoManifest  = &language{find: findInCargoManifest, comments: hashComments}
	cargoLock      = &language{find: findInCargoLock}
	wheelMetadata  = &language{find: findInMetadata}
	pyproject      = &language{find: findQuotedRequirements, comments: hashComments}
	goModules      = &language{find: findInGoMod, comments: slashComments}
	gitmodules     = &language{find: findSubmodules, comments: hashComments}
	mesonWrap      = &language{find: findInWrap, comments: hashComments}
)

// languageOf returns nil for a file that is no source. A template counts as what it becomes.
func languageOf(file string) *language {
	name := strings.TrimSuffix(path.Base(file), ".in")
	switch name {
	case "CMakeLists.txt":
		return cmakeLanguage
	case "configure":
		return autoconf
	case "meson.build":
		return mesonLanguage
	case "BUILD", "WORKSPACE":
		return bazelLanguage
	case "setup.py":
		return setupLanguage
	case "SConstruct", "SConscript", "wscript":
		return pythonLanguage
	case "pyproject.toml":
		return pyproject
	case "METADATA", "PKG-INFO":
		return wheelMetadata
	case "Cargo.toml":
		return cargoManifest
	case "Cargo.lock":
		return cargoLock
	case "go.mod":
		return goModules
	case ".gitmodules":
		return gitmodules
	case "FindCUDA.cmake", "FindCUDAToolkit.cmake":
		return nil // a copy of CMake's own module names every library
	}
	switch extension := strings.ToLower(path.Ext(name)); extension {
	case ".c", ".cc", ".cpp", ".cxx", ".c++", ".cppm", ".cu", ".mm",
		".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inl", ".ipp", ".tpp", ".tcc", ".txx", ".inc", ".i":
		if !isMakefile(name) {
			return cLanguage
		}
	case ".go":
		return goLanguage
	case ".rs":
		return rustLanguage
	case ".py", ".pyx", ".pxd", ".pxi":
		return pythonLanguage
	case ".cmake":
		return cmakeLanguage
	case ".mk", ".mak", ".make", ".am", ".pro", ".pri":
		return makeLanguage
	case ".sh", ".bash":
		return shellLanguage
	case ".ac", ".m4":
		return autoconf
	case ".bazel", ".bzl", ".build":
		return bazelLanguage
	case ".wrap":
		return mesonWrap
	case ".md", ".rst", ".txt", ".nix":
		return nil
	}
	if isMakefile(name) {
		return makeLanguage
	}
	return nil
}

func isMakefile(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	return strings.HasPrefix(stem, "makefile") || stem == "gnumakefile" || stem == "makevars" || name == "make.inc"
}

func isCUDASource(file string) bool {
	file = strings.TrimSuffix(file, ".in")
	return strings.HasSuffix(file, ".cu") || strings.HasSuffix(file, ".cu.cc")
}

func findInC(s *source) {
	s.findIncludes()
	s.findLoadedLibraries()
}

func findInGo(s *source) {
	if preamble, _, usesC := bytes.Cut(s.text, []byte(`import "C"`)); usesC {
		s.text = preamble
		s.findIncludes()
		s.findLinkFlags()
	}
}

func findInRust(s *source) {
	s.findIncludes()
	s.findLoadedLibraries()
	s.findListed("rustc-link-lib", "#[link")
	if path.Base(s.note.file) == "build.rs" {
		findInCommands(s)
	}
}

func findInPython(s *source) {
	s.findIncludes()
	s.findLinkFlags()
	s.findLoadedLibraries()
	s.findListed("libraries", "LIBS", "find_library", "cdef extern from")
	s.findWords(catalog.ByBuildName, "CUDAExtension")
}

func findInSetup(s *source) {
	findInPython(s)
	s.findTools()
	findQuotedRequirements(s)
}

// findInCommands reads a file that spells out command lines.
func findInCommands(s *source) {
	s.findLinkFlags()
	s.findLibraryFiles()
	s.findTools()
	s.findListed("pkg-config", "addprefix -l")
}

// Most scripts install or profile, so the files and tools that they name say nothing of the build.
func findInShell(s *source) {
	s.findLinkFlags()
	s.findWords(catalog.ByPath, "nvcc")
}

func findInAutoconf(s *source) {
	findInCommands(s)
	s.findIncludes()
	s.findListed("AC_CHECK_LIB", "AC_SEARCH_LIBS", "AC_CHECK_HEADER", "PKG_CHECK_MODULES")
}

func findInMeson(s *source) {
	findInCommands(s)
	s.findListed("dependency", "find_library", "has_header", "check_header")
	for _, command := range []string{"project", "add_languages"} {
		for at := range occurrences(s.text, command) {
			if bytes.Contains(argumentsAt(s.text, at), []byte("'cuda'")) {
				s.try(catalog.ByBuildName, []byte("language(CUDA)"), at)
			}
		}
	}
}
