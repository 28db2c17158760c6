// Roots that the built-ins rewrite, for the tests that plant faults in those rewrites.
const root = (main, others = {}) => ({ 'main.tf': main.trimStart(), 'terraform.tfvars': '', ...others });

const ZONES = `
variable "zones" {
  type    = list(string)
  default = ["b", "a"]
}
`;

export const COUNT = root(`${ZONES}
variable "create" {
  default = true
}

resource "terraform_data" "subnet" {
  count = var.create && var.zones != null ? length(var.zones) : 0
  input = var.zones[count.index]
}

resource "terraform_data" "table" {
  count = length(terraform_data.subnet)
  input = terraform_data.subnet[count.index].id
}

output "ids" {
  value = terraform_data.subnet[*].id
}

output "first" {
  value = length(terraform_data.subnet) > 0 ? terraform_data.subnet[0].id : null
}
`);

export const COUNT_OF_SIBLING = root(`
variable "users" {
  default = ["b", "a"]
}

resource "terraform_data" "user" {
  count = length(var.users)
  input = var.users[count.index]
}

resource "terraform_data" "key" {
  count = length(terraform_data.user)
  input = "\${var.users[count.index]}-\${count.index}"
}
`);

export const COUNT_READ_BY_DATA = root(`${ZONES}
resource "terraform_data" "subnet" {
  count = length(var.zones)
  input = var.zones[count.index]
}

data "aws_subnets" "found" {
  ids = terraform_data.subnet[*].id
}
`);

export const COUNT_OF_RULES = root(`
variable "rules" {
  type    = list(object({ port = number, protocol = string }))
  default = [{ port = 443, protocol = "tcp" }]
}

resource "terraform_data" "rule" {
  count = length(var.rules)
  input = var.rules[count.index]
}
`);

export const COUNT_OF_SHARED = root(`${ZONES}
variable "single" {
  default = true
}

resource "terraform_data" "gateway" {
  count = var.single ? 1 : length(var.zones)
  input = var.single ? "all" : var.zones[count.index]
}
`);

export const ROUTES = root(`
variable "create" {
  default = true
}

variable "peers" {
  type    = list(string)
  default = ["10.1.0.0/16"]
}

resource "aws_internet_gateway" "main" {}

resource "aws_route_table" "other" {}

resource "aws_route_table" "main" {
  count = var.create ? 1 : 0
  tags  = { Name = "main" }

  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_internet_gateway.main.id
  }

  dynamic "route" {
    for_each = var.peers
    content {
      cidr_block                = route.value
      vpc_peering_connection_id = "pcx-1"
    }
  }
}

resource "aws_route_table_association" "main" {
  route_table_id = one(aws_route_table.main[*].id)
}
`);

const stored = (name, instances) => ({ mode: 'managed', type: 'terraform_data', name, instances });

export const KEYS = root(
  `${ZONES}
resource "terraform_data" "subnet" {
  count = length(var.zones)
  input = var.zones[count.index]
}

resource "terraform_data" "mount" {
  for_each = toset(terraform_data.subnet[*].id)
  input    = each.key
}
`,
  {
    'terraform.tfstate': JSON.stringify({
      version: 4,
      resources: [
        stored(
          'subnet',
          ['b', 'a'].map((zone, i) => ({ index_key: i, attributes: { id: `id-${zone}` } })),
        ),
        stored(
          'mount',
          ['id-a', 'id-b'].map((id) => ({ index_key: id, attributes: { id: `on-${id}` } })),
        ),
      ],
    }),
  },
);

export const ORDER = root(`
variable "servers" {
  type    = map(string)
  default = { b = "10.0.0.2", d = "10.0.0.4" }
}

resource "aws_vpc_dhcp_options" "main" {
  ntp_servers = values(var.servers)
}

output "pairs" {
  value = zipmap(keys(var.servers), values(var.servers))
}
`);

const copy = (alias) => `
resource "aws_sqs_queue" "jobs_${alias}" {
  count    = var.home == "${alias}" && var.enabled ? 1 : 0
  provider = aws.${alias}
  name     = "jobs"
}
`;

export const COPIES = root(
  `
provider "aws" {
  alias  = "shared"
  region = "us-east-1"
}

provider "aws" {
  alias  = "prod"
  region = "eu-west-1"
}

module "queue" {
  source = "./queue"
  home   = "prod"

  providers = {
    aws.shared = aws.shared
    aws.prod   = aws.prod
  }
}
`,
  {
    'queue/main.tf': `terraform {
  required_providers {
    aws = {
      source                = "hashicorp/aws"
      configuration_aliases = [aws.shared, aws.prod]
    }
  }
}

variable "home" {}

variable "enabled" {
  default = true
}
${copy('shared')}${copy('prod')}`,
  },
);

export const DRIFT = root(`
resource "aws_nat_gateway" "main" {}

resource "aws_route" "default" {
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_nat_gateway.main.id
}
`);

export const PEERING = root(`
provider "aws" {
  region = "us-east-1"
}

resource "aws_ec2_transit_gateway_peering_attachment" "edge" {
  transit_gateway_id      = "tgw-1"
  peer_transit_gateway_id = "tgw-2"
  peer_region             = "us-east-1"
}

resource "aws_ec2_transit_gateway_peering_attachment_accepter" "edge" {
  transit_gateway_attachment_id = aws_ec2_transit_gateway_peering_attachment.edge.id
}
`);
