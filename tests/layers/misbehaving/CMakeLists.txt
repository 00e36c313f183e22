svmcheck_layer(misbehaving_layer calls.cpp commands.cpp identity.cpp misdeeds.cpp)
