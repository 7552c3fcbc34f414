// Next to no work, so that `tucana bench` can time a launch alone.
kernel void count_launch(global int* launches) { *launches += 1; }
