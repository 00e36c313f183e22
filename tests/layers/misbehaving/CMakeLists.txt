svmcheck_layer(misbehaving_layer calls.cpp identity.cpp misdeeds.cpp)
