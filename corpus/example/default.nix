{
  pkgs ? import <nixpkgs> { },
}:
{
  libtensorflow = pkgs.callPackage ./tensorflow { };

  libtensorflowWithCuda = pkgs.callPackage ./tensorflow {
    cudaSupport = true;
    inherit (pkgs.cudaPackages_12_8) cudatoolkit cudnn nccl;
  };
}
