package engine

import (
	"os"
	"testing"
)

// BenchmarkRead shows what a readBuffer saves against package os, on files of a usual size.
func BenchmarkRead(b *testing.B) {
	files := shape{"p<i>.nix": cudaPackage}.tree(1000).onDisk(b).Files
	for _, reader := range []struct {
		name string
		read func(path string) (string, error)
	}{
		{"buffer", new(readBuffer).read},
		{"os", func(path string) (string, error) {
			text, err := os.ReadFile(path)
			return string(text), err
		}},
	} {
		b.Run(reader.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if _, err := reader.read(files[i%len(files)]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
