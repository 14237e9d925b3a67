# The top-level packages that are no part of CUDA. They build as empty folders.
{
  era,
  lib,
  pkgs,
}:
let
  package = pname: lib.makeOverridable (options: pkgs.stdenv.mkDerivation (options // { inherit pname; version = "1"; })) { };
  packages = names: lib.genAttrs names package;
  addDriverRunpath = package "add-driver-runpath" // { driverLink = "/run/opengl-driver"; };
  nvidia_x11 = era.cudaPackage "nvidia_x11" (package "nvidia-x11");
in
packages [
  "abseil-cpp"
  "autoAddDriverRunpath"
  "autoFixElfFiles"
  "autoPatchelfHook"
  "bazel"
  "bazel_7"
  "binutils-unwrapped"
  "cmake"
  "gcc"
  "gcc-unwrapped"
  "glibcLocales"
  "hello"
  "jemalloc"
  "mkl"
  "openmpi"
  "patchelf"
  "swig"
  "which"
  "zlib"
]
// {
  inherit addDriverRunpath;
  binutils = package "binutils" // { bintools = package "bintools"; };
  linuxPackages = {
    inherit nvidia_x11;
    nvidiaPackages.stable = nvidia_x11;
  };
}
// era.during { throws = "25.11"; } (packages [ "abseil-cpp_202301" "bazel_5" "bazel_6" ])
// era.during { gone = "26.11"; } (packages [ "libtensorflow" ])
// era.during { throws = "25.11"; } { libtensorflow-bin = pkgs.libtensorflow; }
// era.during { throws = "25.05"; gone = "26.11"; } { addOpenGLRunpath = addDriverRunpath; }
# Never a top-level name: this stands in for the caller that passed it.
// era.legacyOnly { inherit nvidia_x11; }
