package hadoopconf

import (
	"regexp"

	"allocbench/internal/input"
)

const formsRead = "Hadoop XML, fair-scheduler.xml, key=value text, EMR classifications, " +
	"scheduler-conf replies, spark-defaults.conf and Spark pools files"

var webPage = regexp.MustCompile(`(?i)^\s*(<!DOCTYPE html|<html)|[<"]RemoteException[>"]`)

// unreadForms are forms that hold these settings but are not read, each with what to pass instead.
var unreadForms = []struct {
	sign   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^\s*HTTP/\d`), input.HTTPHeaders},
	{regexp.MustCompile(`"(cdhVersion|roleConfigGroups|hostTemplates)"\s*:`),
		"a Cloudera cluster template is not read; pass the ResourceManager's yarn-site.xml and capacity-scheduler.xml or " +
			"fair-scheduler.xml, from its Processes tab in Cloudera Manager, or save http://RM:8088/conf"},
	{regexp.MustCompile(`\b(softwareConfig|clusterUuid)"?\s*:`),
		"a Dataproc cluster description is not read; pass /etc/hadoop/conf from the master node, or write its properties " +
			`as key=value lines without the "yarn:" and "capacity-scheduler:" prefixes`},
	{regexp.MustCompile(`\b(ConfigurationProperties|AWSTemplateFormatVersion)"?\s*:`),
		"a CloudFormation template is not read; pass /etc/hadoop/conf from the primary node, or the output of " +
			`"aws emr describe-cluster --cluster-id ID"`},
	{regexp.MustCompile(`(?m)^\s*spark-bench\s*[=:{]`),
		"a spark-bench file is not read; pass spark-defaults.conf, and describe the job with --driver spark --containers N --sleep D"},
	{regexp.MustCompile(`"schedulerInfo"\s*:|<schedulerInfo\b`),
		"this is a ResourceManager's scheduler reply; save its nodes and apps replies beside it, and pass the folder to --snapshot"},
	{regexp.MustCompile("^\\s*(//|/\\*|```)"), "starts with a comment or a code fence, which none of the forms allows there; remove it"},
	{webPage,
		"this is a server's error or login page, not a configuration; fetch it again with curl --fail (and --negotiate -u : under Kerberos)"},
}

// unreadForm is the error for a file in none of the forms that are read.
func unreadForm(path string, data []byte) error {
	if err := knownUnreadForm(path, data); err != nil {
		return err
	}
	return input.Place{File: path}.Errorf("not a form that --conf reads: %s", formsRead)
}

func knownUnreadForm(path string, data []byte) error {
	for _, form := range unreadForms {
		if form.sign.Match(data) {
			return input.Place{File: path}.Errorf("%s", form.advice)
		}
	}
	return nil
}
