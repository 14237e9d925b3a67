{
  stdenv,
  bazel,
  buildBazelPackage,
  symlinkJoin,
  cudaSupport ? false,
  cudatoolkit,
  cudnn,
  nccl,
}:

let
  cudatoolkit_joined = symlinkJoin {
    name = "${cudatoolkit.name}-unsplit";
    paths = [
      cudatoolkit.out
      cudatoolkit.lib
    ];
  };
in
buildBazelPackage {
  name = "libtensorflow-snapshot";

  inherit bazel;
  bazelTargets = [ "//tensorflow:libtensorflow.so" ];

  TF_NEED_CUDA = if cudaSupport then "1" else "0";
  TF_CUDA_PATHS = stdenv.lib.optionalString cudaSupport "${cudatoolkit_joined},${cudnn},${nccl}";

  fetchAttrs.sha256 = stdenv.lib.fakeSha256;
  buildAttrs.installPhase = "install -D -t $out/lib bazel-bin/tensorflow/libtensorflow.so";

  meta = with stdenv.lib; {
    description = "TensorFlow's C library";
    license = licenses.asl20;
  };
}
