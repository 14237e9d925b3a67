{
  pkgs ? import <nixpkgs> { config.allowUnfree = true; },
}:
pkgs.mkShell {
  packages = with pkgs; [
    cmake
    cudatoolkit
    gcc12
    linuxPackages.nvidia_x11
  ];
  shellHook = ''
    export CUDA_PATH=${pkgs.cudatoolkit}
    export LD_LIBRARY_PATH=${pkgs.linuxPackages.nvidia_x11}/lib:$CUDA_PATH/lib64
    export LDFLAGS=-L${pkgs.linuxPackages.nvidia_x11}/lib
  '';
}
