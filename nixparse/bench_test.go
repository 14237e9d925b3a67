package nixparse

import (
	"fmt"
	"strings"
	"testing"
)

// packageSource returns a set of made-up packages, with about the mix of tokens that nixpkgs has.
func packageSource(packages int) string {
	return "{\n" + repeat(packages, `
# Built from source, since the released binaries need a newer libc.
tool%d = { lib, stdenv, fetchurl, cmake, zlib, openssl, withDocs ? false, ... }:

let
  inherit (lib) optional optionalString;
in stdenv.mkDerivation rec {
  pname = "tool";
  version = "1.4.2";

  src = fetchurl {
    url = "mirror://example/${pname}/${pname}-${version}.tar.gz";
    sha256 = "0000000000000000000000000000000000000000000000000000";
  };

  patches = [ ./paths.patch ];
  buildInputs = [ zlib openssl ] ++ optional (!stdenv.isDarwin && withDocs) cmake;
  passthru.tests.count = 12;
  passthru.docs = if withDocs then "yes" else null;

  postInstall = ''
    mkdir -p $out/share/doc
    substituteInPlace $out/bin/tool --replace '/usr/lib' ${zlib.out}/lib
  '' + optionalString withDocs "cp README $out/share/doc";

  meta = with lib; {
    description = "A tool that stands for a typical package";
    license = licenses.mit;
    platforms = platforms.unix;
  };
};
`) + "}"
}

// repeat joins count copies of pattern, each with its number for any %d.
func repeat(count int, pattern string) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(strings.ReplaceAll(pattern, "%d", fmt.Sprint(i)))
	}
	return out.String()
}

func BenchmarkLexer(b *testing.B) {
	// No strings, since their text is the parser's to read.
	source := repeat(100, "# A comment.\nname%d = lib.optionals (x.y >= 12) [ zlib ./a.patch ] ++ { inherit z; };\n")
	b.SetBytes(int64(len(source)))
	var l lexer
	for b.Loop() {
		l = lexer{src: source, comments: l.comments[:0]}
		for l.next(); l.kind != tokEOF; {
			l.next()
		}
	}
}

func benchmarkParse(b *testing.B, source string, parse func(string) (*File, error)) {
	b.Helper()
	b.SetBytes(int64(len(source)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := parse(source); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	source := packageSource(3)
	b.Run("reused", func(b *testing.B) { benchmarkParse(b, source, new(Parser).Parse) })
	b.Run("fresh", func(b *testing.B) { benchmarkParse(b, source, Parse) })
}

// BenchmarkScaling runs shapes that invite quadratic work at two sizes. Each parse has fresh memory,
// since a Parser keeps enough only for the smaller.
func BenchmarkScaling(b *testing.B) {
	for name, shape := range map[string]func(n int) string{
		"bindings": func(n int) string { return "{" + repeat(n, "x%d=1;") + "}" },
		"merges":   func(n int) string { return "{" + repeat(n, "x.y={z%d=1;};") + "}" },
		"deep merges": func(n int) string {
			return repeat(n/10, "{x.y=1;x=") + "{" + repeat(n, "z%d=1;") + repeat(n/10, "};") + "}"
		},
		"formals":     func(n int) string { return "{" + repeat(n, "x%d,") + "}: 1" },
		"sum":         func(n int) string { return repeat(n, "1+") + "1" },
		"sum and URI": func(n int) string { return repeat(n, "x.y+1.0e1+") + "_+x:y" },
		"CR comments": func(n int) string { return repeat(n, "#\r") + "1" },
	} {
		for _, n := range []int{5_000, 50_000} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) { benchmarkParse(b, shape(n), Parse) })
		}
	}
}
