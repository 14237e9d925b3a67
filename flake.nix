{
  description = "Linter and migration tool for TensorFlow and CUDA expressions in Nix";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.05";

  outputs =
    { self, nixpkgs }:
    let
      systems = [
        "aarch64-darwin"
        "aarch64-linux"
        "x86_64-darwin"
        "x86_64-linux"
      ];
    in
    {
      packages = nixpkgs.lib.genAttrs systems (system: rec {
        inherit
          (import ./default.nix {
            pkgs = nixpkgs.legacyPackages.${system};
            version = "unstable-${self.shortRev or "dirty"}";
          })
          tflint-nix
          ;
        default = tflint-nix;
      });
    };
}
