svmcheck_layer(lesser_layer arm_svm.cpp claims.cpp lesser.cpp limits.cpp versions.cpp)
