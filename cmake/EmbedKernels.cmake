# Script: writes OUTPUT, a C++ file that holds the text of each of FILES under its path from ROOT.
set(entries "")
foreach(path IN LISTS FILES)
  file(RELATIVE_PATH name ${ROOT} ${path})
  file(READ ${path} text)
  string(APPEND entries "      {\"${name}\", R\"tucana_kernel(${text})tucana_kernel\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"device/embedded_kernels.hpp\"

const tucana::KernelFiles& tucana::embedded_kernels() {
  static const KernelFiles files{
${entries}  };
  return files;
}
")
