module "logs" {
  source  = "acme/bucket/aws"
  version = "1.4.0"

  name = "logs"
}
