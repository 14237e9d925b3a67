package scan

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"

	"tflint/rules/catalog"
)

// A command is a call in a CMake file.
type command struct {
	at int
	// name is in lower case.
	name      string
	arguments []byte
	// argumentsAt is the offset of the arguments.
	argumentsAt int
}

func commands(code []byte) iter.Seq[command] {
	return func(yield func(command) bool) {
		for from := 0; ; {
			open := bytes.IndexByte(code[from:], '(')
			if open < 0 {
				return
			}
			open += from
			nameEnd := len(bytes.TrimRight(code[:open], " \t"))
			nameStart, _ := wordAround(code[:nameEnd], nameEnd, nameEnd, isIdentifier)
			from = closingBracket(code, open)
			if !yield(command{nameStart, strings.ToLower(string(code[nameStart:nameEnd])), code[open+1 : from], open + 1}) {
				return
			}
		}
	}
}

func closingBracket(code []byte, open int) int {
	depth := 0
	for i := open; i < len(code); i++ {
		switch code[i] {
		case '\\':
			i++
		case '"', '[':
			i += cmakeStringLength(code[i:]) - 1
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(code)
}

func findInCMake(s *source) {
	for c := range commands(s.text) {
		arguments := strings.Fields(strings.ReplaceAll(string(c.arguments), `"`, " "))
		if len(arguments) == 0 {
			continue
		}
		switch c.name {
		// These only speak of a library. Where one is used, another command names it.
		case "message", "option", "if", "elseif", "mark_as_advanced", "unset":
			erase(c.arguments)
		case "project", "enable_language":
			if slices.Contains(arguments, "CUDA") {
				s.try(catalog.ByBuildName, []byte("language(CUDA)"), c.at)
			}
		case "find_package", "find_dependency":
			s.try(catalog.ByBuildName, []byte("find_package("+arguments[0]+")"), c.at)
			if arguments[0] == "CUDAToolkit" {
				s.tryListed(c.arguments, c.argumentsAt)
			}
		case "target_link_libraries", "find_library", "find_path", "find_file", "foreach":
			first := bytes.Index(c.arguments, []byte(arguments[0])) + len(arguments[0])
			s.tryListed(c.arguments[first:], c.argumentsAt+first)
		case "link_libraries", "find_cuda_helper_libs", "check_library_exists", "check_include_file", "check_include_file_cxx", "pkg_check_modules":
			s.tryListed(c.arguments, c.argumentsAt)
		case "set", "list":
			if variable := strings.Join(arguments[:min(2, len(arguments))], " "); strings.Contains(strings.ToUpper(variable), "LIB") {
				s.tryListed(c.arguments, c.argumentsAt)
			}
		case "add_subdirectory":
			s.noteSubdirectory(c.at, arguments[0])
		case "fetchcontent_declare", "externalproject_add", "cpmaddpackage", "cpmfindpackage", "rapids_cpm_find":
			if name, isFetched := fetched(arguments); isFetched {
				s.outOfView(c.at, string(s.text[c.at:c.at+len(c.name)])+" fetches "+name)
			}
		case "fetchcontent_populate":
			if name, isFetched := fetched(arguments); isFetched && len(arguments) > 1 {
				s.outOfView(c.at, "FetchContent_Populate fetches "+name)
			}
		default:
			s.try(catalog.ByBuildName, []byte(c.name), c.at)
		}
	}
	findInCommands(s)
	for _, prefix := range []string{"CUDA::", "CUDA_", "CUDAToolkit_"} {
		for at, name := range wordsFrom(s.text, prefix, isIdentifier) {
			if s.try(catalog.ByBuildName, name, at); bytes.HasPrefix(s.text[at:], []byte("CUDA::${")) {
				s.outOfView(at, "a variable names this CUDA target")
			}
		}
	}
}

// noteSubdirectory expects the folder only in a CMakeLists.txt, since a module's path starts at whatever includes it.
func (s *source) noteSubdirectory(at int, folder string) {
	if s.branches.at(s.lineAt(at)) != always {
		s.note.optional = append(s.note.optional, s.beside(folder))
	} else if path.Base(s.note.file) == "CMakeLists.txt" && !strings.Contains(folder, "$") {
		s.expects(at, folder, "CMake adds the folder "+folder+", which is not there")
	}
}

// fetched returns the name of a project that a command brings in, and false if that is a folder of the sources.
func fetched(arguments []string) (name string, isFetched bool) {
	name = arguments[0]
	if name == "NAME" && len(arguments) > 1 {
		name = arguments[1]
	}
	downloads := slices.ContainsFunc(arguments, func(argument string) bool {
		return argument == "URL" || strings.HasSuffix(argument, "_REPOSITORY")
	})
	return name, downloads || !slices.Contains(arguments, "SOURCE_DIR")
}
