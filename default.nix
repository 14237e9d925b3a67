{
  pkgs ? import <nixpkgs> { },
  version ? "unstable",
}:

let
  inherit (pkgs) lib stdenv;
in
{
  # nixpkgs' tflint is the Terraform linter.
  tflint-nix = pkgs.buildGoModule {
    pname = "tflint-nix";
    inherit version;

    src = lib.cleanSource ./.;
    # To refresh: go test ./cmd/tflint/internal/packaging -run VendorHash -update
    vendorHash = "sha256-qM3uOxgiwHeJU6hsynG5zQEN+DDHAqLcDpAQlMB0pB0=";

    subPackages = [ "cmd/tflint" ];
    ldflags = [
      "-s"
      "-X main.version=${version}"
    ];

    # The tests drive git, Nix, pre-commit and an editor; .ci/run runs them.
    doCheck = false;

    nativeBuildInputs = [ pkgs.installShellFiles ];
    postInstall = lib.optionalString (stdenv.buildPlatform.canExecute stdenv.hostPlatform) ''
      installShellCompletion --cmd tflint \
        --bash <($out/bin/tflint completion bash) \
        --fish <($out/bin/tflint completion fish) \
        --zsh <($out/bin/tflint completion zsh)
    '';

    meta = {
      description = "Linter and migration tool for TensorFlow and CUDA expressions in Nix";
      mainProgram = "tflint";
      platforms = lib.platforms.unix;
    };
  };
}
