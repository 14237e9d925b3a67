package scan

import (
	"bytes"
	"regexp"

	"tflint/rules/catalog"
)

var (
	// Such as @local_config_cuda//cuda:cublas or @cuda_cublas//:headers.
	cudaLabel   = regexp.MustCompile(`@(?:(?:local_config_cuda|local_cuda|cuda)//\w*:(\w+)|cuda_(\w+)//)`)
	bazelFetch  = regexp.MustCompile(`\b(\w*http_archive|\w*git_repository|bazel_dep)\(\s*(?:name\s*=\s*["']([^"'\n]+))?`)
	bazelSuffix = regexp.MustCompile(`_(headers?|libs?)$`)
)

func findInBazel(s *source) {
	findInCommands(s)
	for _, match := range cudaLabel.FindAllSubmatchIndex(s.text, -1) {
		library := s.text[max(match[2], match[4]):max(match[3], match[5])]
		s.try(catalog.ByLinkFlag, bazelSuffix.ReplaceAll(library, nil), match[0])
	}
	for _, match := range bazelFetch.FindAllSubmatchIndex(s.text, -1) {
		name := []byte("a repository")
		if match[4] >= 0 {
			name = s.text[match[4]:match[5]]
		}
		if !bytes.HasSuffix(s.text[:match[0]], []byte("def ")) {
			s.outOfView(match[0], string(s.text[match[2]:match[3]])+" fetches "+string(name))
		}
	}
}
