svmcheck_layer(lesser_layer claims.cpp limits.cpp versions.cpp)
