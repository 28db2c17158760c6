inputs = {
  log_type = "gp2"
}
