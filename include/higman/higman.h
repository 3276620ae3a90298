/* Higman: a model checker for protocols over unbounded lossy channels. Link with `pkg-config --libs higman`.
 */
#pragma once

#include <higman/check.h>
#include <higman/shell.h>
