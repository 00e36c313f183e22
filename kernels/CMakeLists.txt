svmcheck_folder(kernels)
file(GLOB programs CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cl)
svmcheck_embed(svmcheck_kernels svmcheck::kernels layouts.h ${programs})
