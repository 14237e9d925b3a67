# A model of nixpkgs, small enough to read and exact where the rules depend on it.
{
  # "24.11" to "26.11", or "legacy": every name that any release had, none deprecated,
  # and no split outputs. Old and new code both evaluate there, so they can be compared.
  release ? "26.11",
  # Makes every CUDA package throw when forced.
  poisonCuda ? false,
  # Makes every evaluation warning throw.
  fatalWarnings ? false,
  config ? { },
  overlays ? [ ],
  system ? "x86_64-linux",
}:
let
  era = import ./era.nix { inherit release poisonCuda fatalWarnings; };
  lib = import ./lib.nix era;

  base =
    pkgs:
    import ./builders.nix { inherit era lib pkgs system; }
    // import ./packages.nix { inherit era lib pkgs; }
    // import ./cuda { inherit era lib pkgs; }
    // import ./python.nix { inherit era lib pkgs; }
    // {
      inherit lib pkgs system;
      config = {
        cudaSupport = false;
      }
      // config;
      buildPackages = pkgs;
      newScope = extra: lib.callPackageWith (pkgs // extra);
      callPackage = lib.callPackageWith pkgs;
      callPackages = lib.callPackagesWith pkgs;
      extend = overlay: build (overlays ++ [ overlay ]);
    };

  build = layers: lib.fix (builtins.foldl' (below: layer: lib.extends layer below) base layers);
in
build overlays
