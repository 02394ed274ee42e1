# R's glmnet on a path.
source(Sys.getenv("LASSOPROOF_WORKER_R"))
suppressMessages(library(glmnet))
glmnet.control(fdev = 0, devmax = 1) # Otherwise it may end a path early.

path <- function(X, y, lams, tol, gram = 0) {
  type <- if (gram) "covariance" else "naive"
  fit <- glmnet(X, y, lambda = lams, thresh = tol, maxit = 1e9, intercept = FALSE, standardize = FALSE, type.gaussian = type)
  Matrix::t(fit$beta)
}

serve(path, packageVersion("glmnet"))
