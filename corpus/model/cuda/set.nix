# The members of one cudaPackages set.
{
  era,
  lib,
  pkgs,
}:
cudaVersion: self:
let
  cudaAtLeast = lib.versionAtLeast cudaVersion;
  rows = import ./components.nix { inherit era lib cudaVersion; };
  available = lib.filterAttrs (
    _: row: cudaAtLeast (row.from or "11.4") && lib.versionAtLeast (row.until or "99") cudaVersion
  ) rows;

  buildRow = import ./package.nix {
    inherit lib;
    inherit (pkgs) stdenv;
    inherit (era) layout;
  };
  component =
    pname: version: passthru:
    era.cudaPackage pname (
      lib.makeOverridable (
        _:
        buildRow {
          inherit pname version passthru;
          name = "cuda${cudaVersion}-${pname}-${version}";
        } rows.${pname}
      ) { }
    );
  cudnnAt =
    version:
    component "cudnn" version (
      era.legacyOnly {
        majorVersion = lib.versions.major version;
        inherit (self) cudatoolkit;
      }
      // era.during { gone = "25.11"; } { majorMinorVersion = cudaVersion; }
    );
  hook = name: era.cudaPackage name (pkgs.stdenv.mkDerivation { inherit name; });

  # In the include layout a component that this CUDA lacks is there, but cannot be instantiated.
  placeholders = lib.optionalAttrs (era.layout == "include") (
    lib.mapAttrs (name: _: pkgs.stdenv.mkDerivation { inherit name; src = throw "${name} is not available for CUDA ${cudaVersion}"; }) rows
  );
  built = placeholders // lib.mapAttrs (name: _: component name "${cudaVersion}.1" { }) available;
  alias = name: target: lib.optionalAttrs (built ? ${target}) { ${name} = built.${target}; };

  merged = lib.filter (name: available ? ${name}) [
    "cuda_cuobjdump" "cuda_gdb" "cuda_nvcc" "cuda_nvdisasm" "cuda_nvprune" "cccl" "cuda_cudart"
    "cuda_cupti" "cuda_cuxxfilt" "cuda_nvml_dev" "cuda_nvrtc" "cuda_nvtx" "cuda_profiler_api"
    "cuda_sanitizer_api" "libcublas" "libcufft" "libcurand" "libcusolver" "libcusparse" "libnpp" "cuda_crt"
  ];
  mergedOutputs =
    p:
    if era.layout == "split" then
      [ (lib.getBin p) (lib.getLib p) (lib.getDev p) ]
    else
      map (output: p.${output}) (lib.filter (output: output != "static") p.outputs);
  join =
    pick:
    pkgs.symlinkJoin {
      name = "cuda-merged-${cudaVersion}";
      version = cudaVersion;
      paths = lib.concatMap (name: pick built.${name}) merged;
    };
  redistToolkit = join mergedOutputs // {
    lib = join (p: [ (lib.getLib p) ]);
    cc = era.warn "cudatoolkit.cc is deprecated" self.backendStdenv.cc;
  };

  runfileToolkit = buildRow {
    name = "cudatoolkit-${cudaVersion}.1";
    version = "${cudaVersion}.1";
    passthru = {
      inherit (self.backendStdenv) cc;
      majorVersion = cudaVersion;
      majorMinorVersion = cudaVersion;
    };
  } {
    ${era.layout} = [ "lib" ];
    files = lib.concatMap (name: rows.${name}.files) [ "cuda_nvcc" "cuda_cudart" "libcublas" ]
    ++ [ "lib64/libcublas.so" "extras/CUPTI/include/cupti.h" "extras/CUPTI/lib64/libcupti.so" ];
  };
in
removeAttrs built [ "cccl" "libcutensor" ]
// {
  inherit cudaAtLeast;
  cudaOlder = lib.versionOlder cudaVersion;
  cudaMajorMinorVersion = cudaVersion;
  cudaMajorVersion = lib.versions.major cudaVersion;
  backendStdenv = pkgs.gcc13Stdenv;
  flags =
    { cudaCapabilities = [ "8.0" ]; }
    // era.during { gone = "25.11"; } { enableForwardCompat = true; }
    // era.during { added = "25.11"; } { cudaForwardCompat = true; };
  setupCudaHook = hook "setup-cuda-hook";
  markForCudatoolkitRootHook = hook "mark-for-cudatoolkit-root-hook";
  cudnn = cudnnAt era.cudnn;
  cudatoolkit = era.cudaPackage "cudatoolkit" (
    if era.legacy || !cudaAtLeast "11.4" then runfileToolkit else redistToolkit
  );
}
// era.during { gone = "25.11"; } { cudaPackages = self; }
// era.during { warns = "24.11"; gone = "25.05"; } { "overrideScope'" = self.overrideScope; }
// lib.optionalAttrs (era.layout == "include") { callPackage = pkgs.newScope (self // { cudaPackages = self; }); }
// era.during { added = "26.11"; } (alias "cccl" "cccl")
// era.during { warns = "26.11"; } (alias "cuda_cccl" "cccl")
// era.during { added = "25.11"; } (alias "libcutensor" "libcutensor")
// era.during { gone = "25.11"; } (
  alias "cutensor" "libcutensor"
  // { cudnn_8_9 = cudnnAt "8.9.7"; }
  // lib.optionalAttrs (!cudaAtLeast "12") { cudnn_8_6 = cudnnAt "8.6.0"; }
)
// era.during { warns = "25.05"; gone = "25.11"; } { inherit cudaVersion; cudaFlags = self.flags; }
// era.during { warns = "25.11"; gone = "26.11"; } { cudatoolkit-legacy-runfile = runfileToolkit; }
// era.during { warns = "24.11"; gone = "25.05"; } {
  inherit (pkgs) autoAddDriverRunpath autoFixElfFiles;
  autoAddOpenGLRunpathHook = pkgs.autoAddDriverRunpath;
}
