svmcheck_layer(lesser_layer claims.cpp lesser.cpp limits.cpp versions.cpp)
