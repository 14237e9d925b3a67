# Evaluates default.nix and flake.nix in full on a stand-in for nixpkgs, and lists the packages' names.
{ root }:

let
  lib = {
    cleanSource = toString;
    genAttrs =
      names: f:
      builtins.listToAttrs (
        map (name: {
          inherit name;
          value = f name;
        }) names
      );
    optionalString = condition: text: if condition then text else "";
    platforms.unix = [ ];
  };
  pkgs = {
    inherit lib;
    buildGoModule = attrs: builtins.deepSeq attrs "${attrs.pname}-${attrs.version}";
    installShellFiles = null;
    stdenv.buildPlatform.canExecute = _: true;
    stdenv.hostPlatform = { };
  };
  flake = (import "${root}/flake.nix").outputs {
    self.shortRev = "abc1234";
    nixpkgs = {
      inherit lib;
      legacyPackages.x86_64-linux = pkgs;
    };
  };
in
[
  (import root { inherit pkgs; }).tflint-nix
  flake.packages.x86_64-linux.tflint-nix
  flake.packages.x86_64-linux.default
]
