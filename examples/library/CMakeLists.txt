cmake_minimum_required(VERSION 3.22)
project(advance_cluster LANGUAGES CXX)

find_package(tucana REQUIRED)

add_executable(advance_cluster advance_cluster.cpp)
target_link_libraries(advance_cluster PRIVATE tucana::tucana)
