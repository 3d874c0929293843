#!/bin/sh
echo "The unit tests need the Check library: install it and run configure again."
exit 77
